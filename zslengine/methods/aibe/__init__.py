"""AIBE's semantic stage (Yao et al., 2020): learn where each class's photos lie from its description."""

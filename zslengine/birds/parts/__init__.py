"""Find a bird's keypoints and parts."""

"""The baseline for the app: a plain Streamlit page that draws the same points from a file."""

import sys

import numpy as np
import plotly.graph_objects as go
import streamlit as st

points = np.load(sys.argv[1])
projection = st.selectbox("Layout", ["tsne", "umap"])
x, y = points[projection].T
dots = go.Scatter(x=x, y=y, mode="markers", marker={"color": points["labels"], "size": 4})
st.plotly_chart(go.Figure(dots).update_layout(title=projection))

"""Recognise classes from articles, through their terms and their visual phrases."""

"""The app: one package a page, over the widgets, the direct channel and the session that they share."""

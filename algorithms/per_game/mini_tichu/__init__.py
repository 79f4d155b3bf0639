"""The player of Vlachou-Konchylaki and Vassos (FDG 2013) for Mini-Tichu."""

"""The receipt on a pull request: the steps of the GitHub Action, and a client for GitHub's API."""

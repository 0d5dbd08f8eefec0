- id: provediff
  name: provediff
  description: Checks, by running code, whether any test proves the commits that are being pushed.
  entry: provediff pre-push
  language: python
  stages: [pre-push]
  always_run: true
  pass_filenames: false
  verbose: true  # a WARN passes, and would go unseen
  minimum_pre_commit_version: "3.2.0"

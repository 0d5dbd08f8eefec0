name: provediff
description: Checks, by running code, whether any test proves a change, and puts the receipt on the pull request.
branding:
  icon: check-circle
  color: blue

inputs:
  base:
    description: The branch, tag or commit to compare with. By default it follows from the event.
    default: ""
  strict:
    description: Whether a WARN fails the job too.
    default: "false"
  config:
    description: The settings file, from the working directory.
    default: ""
  root:
    description: Verify only the project in this folder, from the top of the repository.
    default: ""
  working-directory:
    description: The folder to start in, from the workspace.
    default: "."
  sandbox:
    description: Whether to run the tests with no network, secrets or writes elsewhere. Needs bubblewrap.
    default: "false"
  refactor:
    description: Whether the change is meant to keep behaviour, whatever the subjects of its commits say.
    default: "false"
  comment:
    description: Whether to keep the receipt in a comment on the pull request.
    default: "true"
  comment-key:
    description: Each key has a comment of its own. Set it when a pull request is verified more than once.
    default: default
  comment-author:
    description: The account behind github-token. Only its comments are rewritten.
    default: github-actions[bot]
  github-token:
    description: Fetches missing history and writes the comment.
    default: ${{ github.token }}

outputs:
  verdict:
    description: pass, warn or fail, or error when there is no receipt to go by.
    value: ${{ steps.report.outputs.verdict }}
  exit-code:
    description: 0, 1 for a FAIL or a strict WARN, or 2 when the change could not be verified.
    value: ${{ steps.report.outputs.exit-code }}
  receipt-path:
    description: The whole receipt as a Markdown file, if there is one.
    value: ${{ steps.report.outputs.receipt-path }}
  sarif-path:
    description: The findings as a SARIF file, if there is a receipt.
    value: ${{ steps.report.outputs.sarif-path }}
  comment-url:
    description: The comment's address, if one was written.
    value: ${{ steps.report.outputs.comment-url }}

# Python always runs with -I, so that it imports nothing from the change.
runs:
  using: composite
  steps:
    - id: python
      name: Look for a Python for provediff
      shell: bash
      run: |
        if python3 -I -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
          echo "python-path=python3" >> "$GITHUB_OUTPUT"
        fi

    - id: other-python
      name: Get one, and leave PATH as it is
      if: steps.python.outputs.python-path == ''
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false

    - id: install
      name: Install provediff
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path || steps.other-python.outputs.python-path }}
      run: |
        folder=$(mktemp -d "$RUNNER_TEMP/provediff.XXXXXX")
        # In a container, setup-python's interpreter does not find its own library.
        library=
        "$PYTHON" -I -c '' 2>/dev/null || library="$(dirname "$PYTHON")/../lib"
        [[ -z $library ]] || export LD_LIBRARY_PATH="$library${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$PYTHON" -I -m venv "$folder/venv"
        python="$folder/venv/bin/python"
        [[ -e $python ]] || python="$folder/venv/Scripts/python.exe"
        if [[ $library ]]; then
          printf '#!/usr/bin/env bash\nLD_LIBRARY_PATH=%q exec %q "$@"\n' "$LD_LIBRARY_PATH" "$python" > "$folder/python"
          python="$folder/python"
          chmod +x "$python"
        fi
        # There the job is also root, and git refuses a workspace that another user owns.
        [[ -O $GITHUB_WORKSPACE ]] || git config --global --add safe.directory "$GITHUB_WORKSPACE"
        "$python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        printf 'python=%s\nfolder=%s\n' "$python" "$folder" >> "$GITHUB_OUTPUT"

    - id: prepare
      name: Find the base
      shell: bash
      env:
        PROVEDIFF_ACTION_PYTHON: ${{ steps.install.outputs.python }}
        PROVEDIFF_ACTION_FOLDER: ${{ steps.install.outputs.folder }}
        PROVEDIFF_INPUT_BASE: ${{ inputs.base }}
        PROVEDIFF_INPUT_STRICT: ${{ inputs.strict }}
        PROVEDIFF_INPUT_CONFIG: ${{ inputs.config }}
        PROVEDIFF_INPUT_ROOT: ${{ inputs.root }}
        PROVEDIFF_INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        PROVEDIFF_INPUT_SANDBOX: ${{ inputs.sandbox }}
        PROVEDIFF_INPUT_REFACTOR: ${{ inputs.refactor }}
        PROVEDIFF_INPUT_COMMENT: ${{ inputs.comment }}
        PROVEDIFF_INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
      run: exec "$PROVEDIFF_ACTION_PYTHON" -I -m provediff action prepare "$PROVEDIFF_ACTION_FOLDER"

    # No token here. With `exec`, no shell stays behind that holds the job's variables.
    - id: verify
      name: Verify
      shell: bash
      env:
        PROVEDIFF_ACTION_PYTHON: ${{ steps.install.outputs.python }}
        PROVEDIFF_ACTION_FOLDER: ${{ steps.install.outputs.folder }}
      run: exec "$PROVEDIFF_ACTION_PYTHON" -I -m provediff action verify "$PROVEDIFF_ACTION_FOLDER"

    - id: report
      name: Report
      if: ${{ !cancelled() && steps.install.outcome == 'success' }}
      shell: bash
      env:
        PROVEDIFF_ACTION_PYTHON: ${{ steps.install.outputs.python }}
        PROVEDIFF_ACTION_FOLDER: ${{ steps.install.outputs.folder }}
        PROVEDIFF_INPUT_COMMENT: ${{ inputs.comment }}
        PROVEDIFF_INPUT_COMMENT_KEY: ${{ inputs.comment-key }}
        PROVEDIFF_INPUT_COMMENT_AUTHOR: ${{ inputs.comment-author }}
        PROVEDIFF_INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
      run: exec "$PROVEDIFF_ACTION_PYTHON" -I -m provediff action report "$PROVEDIFF_ACTION_FOLDER"

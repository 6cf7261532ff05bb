# For .github/workflows: shows what a pull request would write to each device.
name: plan
on:
  pull_request:
    paths: [network/**]
permissions:
  contents: read
jobs:
  plan:
    # The runner has plumb, and can reach the cluster and the operator.
    runs-on: self-hosted
    steps:
    - uses: actions/checkout@v4
      with: {path: new}
    - uses: actions/checkout@v4
      with: {path: old, ref: "${{ github.event.pull_request.base.sha }}"}
    - name: Plan
      env:
        KUBECONFIG_TEXT: ${{ secrets.PLUMB_VIEWER_KUBECONFIG }}
      run: |
        export KUBECONFIG="$RUNNER_TEMP/kubeconfig"
        (umask 077 && printf '%s\n' "$KUBECONFIG_TEXT" >"$KUBECONFIG")
        # The status 1 says that there are changes, which is no failure.
        plumb plan -R -f new/network --base old/network -o markdown >>"$GITHUB_STEP_SUMMARY" || [ $? -eq 1 ]

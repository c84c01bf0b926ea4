# This workflow has never been run on GitHub. scripts/test, which it calls, is run on Debian 12.
name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    container:
      # scripts/test installs Debian's packages. Ubuntu has Chromium only as a snap.
      image: debian:12
      # Tests kill processes, which something must then reap.
      options: --init
    env:
      LANG: C.UTF-8
      TEST_SERVERS: programs
    steps:
      - name: Install git, a JDK and Maven
        run: |
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends ca-certificates git maven openjdk-17-jdk-headless procps
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v4
        with:
          # The release gates build the last release from its commit.
          fetch-depth: 0
          persist-credentials: false
      # scripts/test would go on without the gates.
      - run: scripts/release-jars check
      - run: scripts/test
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: test-reports
          path: '*/target/surefire-reports'

name: Release
on:
  push:
    tags: ['v*']
  # Builds and tries everything, and publishes nothing.
  workflow_dispatch:
    inputs:
      ollama:
        description: Put Ollama into the archives
        type: boolean
permissions:
  contents: read
defaults:
  run:
    shell: bash
jobs:
  archives:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - name: Check that the tag is the version
        if: github.event_name == 'push'
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - run: npm test
      # First, so that SHA256SUMS lists it.
      - run: mkdir release && npm pack --pack-destination release
      - run: npm run archive -- all --llama-server ${{ inputs.ollama && '--ollama' || '' }}
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: release/
          compression-level: 0

  try:
    needs: archives
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: linux-x64, runner: ubuntu-24.04 }
          - { target: linux-arm64, runner: ubuntu-24.04-arm }
          - { target: darwin-x64, runner: macos-15-intel }
          - { target: darwin-arm64, runner: macos-15 }
          - { target: win-x64, runner: windows-2025, suffix: .cmd }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 15
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: release
      - name: Unpack, start and stop
        run: |
          archive=$(echo agent-orchestrator-*-${{ matrix.target }}.*)
          case $archive in
            *.zip) unzip -q "$archive" ;;
            *) tar -xf "$archive" ;;
          esac
          cd agent-orchestrator-*-${{ matrix.target }}/bin
          ./agent-orchestrator-gui${{ matrix.suffix }} &
          curl --fail --retry 30 --retry-delay 2 --retry-all-errors http://127.0.0.1:8787/health
          ./agent-orchestrator-gui${{ matrix.suffix }} --stop
          wait $!

  image:
    needs: try
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    permissions:
      contents: read
      packages: write
    steps:
      - uses: actions/checkout@v4
      - uses: docker/setup-qemu-action@v3
      - uses: docker/setup-buildx-action@v3
      - uses: docker/login-action@v3
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - id: names
        uses: docker/metadata-action@v5
        with:
          images: ghcr.io/${{ github.repository }}
          tags: |
            type=semver,pattern={{version}}
            type=sha
      - uses: docker/build-push-action@v6
        with:
          context: .
          file: deploy/Dockerfile
          platforms: linux/amd64,linux/arm64
          push: ${{ github.event_name == 'push' }}
          tags: ${{ steps.names.outputs.tags }}
          labels: ${{ steps.names.outputs.labels }}

  publish:
    if: github.event_name == 'push'
    needs: image
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: release
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes ./*
        env:
          GH_TOKEN: ${{ github.token }}

name: Installers

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    name: Build for Linux and Windows
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
      - run: |
          sudo apt-get update
          sudo apt-get install -y nsis gcc-mingw-w64-x86-64-win32 libegl1 libgl1 libxkbcommon0 libdbus-1-3
      - run: python packaging/build.py linux windows
      - uses: actions/upload-artifact@v4
        with:
          name: linux
          path: dist/*-linux-*
          compression-level: 0
      - uses: actions/upload-artifact@v4
        with:
          name: windows
          path: dist/*-windows-*
          compression-level: 0
      - name: Pass on the licence texts that macOS lacks
        uses: actions/upload-artifact@v4
        with:
          name: common-licenses
          path: |
            /usr/share/common-licenses/*GPL-3
            /usr/share/common-licenses/Apache-2.0

  linux:
    name: Try on Debian
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: linux
          path: dist
      - run: |
          sudo apt-get update
          sudo apt-get install -y debootstrap debian-archive-keyring xvfb imagemagick
      - run: sudo packaging/smoke/linux.sh dist screenshots
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: screenshots-linux
          path: screenshots

  windows:
    name: Try on Windows
    needs: build
    runs-on: windows-2022
    timeout-minutes: 30
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: windows
          path: dist
      - run: bash packaging/smoke/windows.sh dist screenshots
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: screenshots-windows
          path: screenshots

  macos:
    name: Build and try on macOS
    needs: build
    runs-on: macos-14
    timeout-minutes: 120 # OpenCV is compiled from source
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/download-artifact@v4
        with:
          name: common-licenses
          path: common-licenses
      - run: python packaging/build.py macos
        env:
          COMMON_LICENSES: common-licenses
      - run: packaging/smoke/macos.sh dist screenshots
      - uses: actions/upload-artifact@v4
        with:
          name: macos
          path: dist/*.dmg
          compression-level: 0
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: screenshots-macos
          path: screenshots

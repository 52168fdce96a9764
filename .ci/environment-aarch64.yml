# The one library of the aarch64 tests that has no header-only form. Installed for linux-aarch64.
channels: [conda-forge, nodefaults]
dependencies:
  - libutf8proc

# Independent readers and an S3 server, which the tests check firn against.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - pyarrow=25
  - fastavro
  - python-duckdb
  - seaweedfs

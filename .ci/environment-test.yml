# Independent readers and the servers of S3 and PostgreSQL, which the tests check firn against.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.13
  - pyarrow=25
  - fastavro
  - python-duckdb
  - polars
  - pyiceberg
  - sqlalchemy
  - seaweedfs
  - postgresql

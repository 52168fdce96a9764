-- A daily job: stage the files, copy them, keep the latest row of each shipment, and merge those into the table.
-- Run it in examples/:  firn sql :memory: -f sql/merge.sql

SET target = 'shipments';

CREATE FILE FORMAT with_header TYPE = CSV SKIP_HEADER = 1;
CREATE STAGE inbox FILE_FORMAT = with_header;
CREATE TABLE IDENTIFIER($target) (id INT PRIMARY KEY, city VARCHAR(40), state VARCHAR(10), changed TIMESTAMP_NTZ);

-- Every row of every file lands here first, and gets a number.
CREATE TABLE arrivals (arrival INT AUTOINCREMENT, id INT, city VARCHAR, state VARCHAR, changed TIMESTAMP_NTZ);

-- A shipment may be in a file more than once. Its latest row counts.
CREATE VIEW latest AS
  SELECT * EXCLUDE arrival FROM arrivals
  QUALIFY ROW_NUMBER() OVER (PARTITION BY id ORDER BY changed DESC, arrival DESC) = 1;

PUT file://data/shipments/monday.csv @inbox AUTO_COMPRESS = FALSE;
COPY INTO arrivals (id, city, state, changed) FROM @inbox;
INSERT INTO IDENTIFIER($target) SELECT * FROM latest;

-- DELETE keeps the load history, so the next COPY passes over Monday's file. TRUNCATE would load it again.
DELETE FROM arrivals;

PUT file://data/shipments/tuesday.csv @inbox AUTO_COMPRESS = FALSE;
COPY INTO arrivals (id, city, state, changed) FROM @inbox;

-- Tuesday's file repeats an old row of shipment 1, which must not undo the newer one.
MERGE INTO IDENTIFIER($target) t USING latest n ON t.id = n.id
  WHEN MATCHED AND n.state = 'cancelled' THEN DELETE
  WHEN MATCHED AND n.changed > t.changed THEN UPDATE SET state = n.state, changed = n.changed
  WHEN NOT MATCHED AND n.state <> 'cancelled' THEN INSERT ALL BY NAME;

SELECT * FROM IDENTIFIER($target) ORDER BY id;
SELECT file_name, status, row_count FROM information_schema.load_history WHERE table_name = 'ARRIVALS';

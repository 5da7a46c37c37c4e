-- A data.db as the data-saver plugin keeps it.
CREATE TABLE usage (
	id INTEGER PRIMARY KEY, ts REAL, day TEXT, month TEXT, session_id TEXT,
	category TEXT, source TEXT, rx INTEGER, tx INTEGER, measured INTEGER, detail TEXT
);
CREATE TABLE kv (key TEXT PRIMARY KEY, value TEXT);
INSERT INTO usage VALUES
	(1, 1741600000.25, '2025-03-10', '2025-03', 's1', 'tool', 'terminal', 5000, 100, 1, 'wget https://example.com/old.zip'),
	(2, 1773136800.5, '2026-03-10', '2026-03', NULL, 'model', 'custom/big', 300, 4000, 1, NULL),
	(3, 1773136900.5, '2026-03-10', '2026-03', 's2', 'tool', 'terminal', 70000, 0, 1, 'git clone https://me:hunter2@example.com/a.git');

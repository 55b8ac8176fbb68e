CREATE TABLE tickets (
  id INTEGER PRIMARY KEY,
  team TEXT NOT NULL,
  title TEXT NOT NULL,
  status TEXT NOT NULL DEFAULT 'open' CHECK (status IN ('open', 'closed'))
);

CREATE TABLE members (user TEXT NOT NULL, team TEXT NOT NULL, PRIMARY KEY (user, team));

CREATE TABLE tokens (digest TEXT PRIMARY KEY, user TEXT NOT NULL);

-- Triggers log every write, whichever process makes it. `listed` marks those that alter a listing.
CREATE TABLE changes (
  sequence INTEGER PRIMARY KEY AUTOINCREMENT,
  team TEXT NOT NULL,
  id INTEGER NOT NULL,
  listed INTEGER NOT NULL
);

CREATE TRIGGER ticket_added AFTER INSERT ON tickets BEGIN
  INSERT INTO changes (team, id, listed) VALUES (new.team, new.id, TRUE);
END;

CREATE TRIGGER ticket_removed AFTER DELETE ON tickets BEGIN
  INSERT INTO changes (team, id, listed) VALUES (old.team, old.id, TRUE);
END;

CREATE TRIGGER ticket_edited AFTER UPDATE ON tickets BEGIN
  INSERT INTO changes (team, id, listed)
  SELECT team, id, (old.team, old.id, old.title) <> (new.team, new.id, new.title)
  FROM (SELECT old.team AS team, old.id AS id UNION SELECT new.team, new.id);
END;

CREATE TRIGGER log_trimmed AFTER INSERT ON changes BEGIN
  DELETE FROM changes WHERE sequence <= new.sequence - 10000;
END;

-- Sample rows: three accounts, and 5,000 tickets that alternate between two teams.
INSERT INTO members VALUES
  ('accountant', 'billing'), ('courier', 'shipping'), ('manager', 'billing'), ('manager', 'shipping');

WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 5000)
INSERT INTO tickets (id, team, title)
SELECT n, iif(n % 2, 'billing', 'shipping'), iif(n % 2, 'Check invoice ', 'Trace parcel ') || n FROM numbers;

"""The tables, as the steps that build them.

A released step never changes. A new release appends one, and every older gallery and backup is
brought up to date when it is opened. Times are whole microseconds since 1970, UTC.
"""

APPLICATION_ID = int.from_bytes(b"gait")
"""Marks the file as a gallery, in SQLite's header."""

_VERSION_1 = (
    # One row. `generation` rises with each change that the model has to follow. `former_id` is
    # the id before a restore. The rest are settings that the service last ran with, for commands
    # typed without its config file. `redis_address` has no password.
    """CREATE TABLE gallery (
        id TEXT NOT NULL,
        generation INTEGER NOT NULL,
        former_id TEXT,
        redis_address TEXT,
        redis_prefix TEXT,
        recipe TEXT,
        history_days REAL,
        silhouette_hours REAL
    )""",
    "INSERT INTO gallery (id, generation) VALUES (lower(hex(randomblob(8))), 0)",
    # The only table that holds names.
    """CREATE TABLE people (
        id TEXT PRIMARY KEY,
        name TEXT NOT NULL,
        name_key TEXT NOT NULL UNIQUE,
        consent TEXT,
        expires_on TEXT,
        enrolled_at INTEGER NOT NULL
    )""",
    # `recording` is a fingerprint of the file that the walk came from, and `digest` one of its
    # silhouettes. `packed` has a version of its own: see gait/packing.py.
    """CREATE TABLE walks (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        person_id TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
        camera TEXT NOT NULL,
        source TEXT,
        direction TEXT NOT NULL,
        cycles INTEGER NOT NULL,
        enrolled_at INTEGER NOT NULL,
        track TEXT,
        recording TEXT,
        digest TEXT NOT NULL UNIQUE,
        packed BLOB NOT NULL
    )""",
    "CREATE INDEX walks_by_person ON walks (person_id)",
    "CREATE INDEX walks_by_recording ON walks (recording)",
    # `kind` is named, unknown or camera. `body` is the CloudEvent, less its names.
    """CREATE TABLE events (
        number INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        time INTEGER NOT NULL,
        kind TEXT NOT NULL,
        camera TEXT NOT NULL,
        person_id TEXT,
        body TEXT NOT NULL
    )""",
    "CREATE INDEX events_by_kind ON events (kind, time)",
    "CREATE INDEX events_by_camera ON events (camera, kind, time)",
    "CREATE INDEX events_by_person ON events (person_id, time) WHERE person_id IS NOT NULL",
    """CREATE INDEX events_by_person_camera ON events (person_id, camera, time)
        WHERE person_id IS NOT NULL""",
    """CREATE TABLE recent_walks (
        track TEXT PRIMARY KEY,
        time INTEGER NOT NULL,
        camera TEXT NOT NULL,
        person_id TEXT,
        alone INTEGER NOT NULL,
        packed BLOB NOT NULL
    )""",
    "CREATE INDEX recent_walks_by_time ON recent_walks (time)",
    # Outlives the person, so that a backup cannot bring them back. `cause` is forgotten, expired
    # or replaced. The flags say where the erasure is not yet complete.
    """CREATE TABLE erasures (
        person_id TEXT PRIMARY KEY,
        time INTEGER NOT NULL,
        cause TEXT NOT NULL,
        in_files INTEGER NOT NULL DEFAULT 1,
        in_private_redis INTEGER NOT NULL DEFAULT 1,
        in_redis INTEGER NOT NULL DEFAULT 1
    )""",
    """CREATE TABLE audit (
        time INTEGER NOT NULL,
        action TEXT NOT NULL,
        person_id TEXT NOT NULL,
        detail TEXT NOT NULL,
        UNIQUE (time, action, person_id, detail)
    )""",
)

_VERSION_2 = (
    # `site_settings` is JSON with no password: see site.py. `clock` is the latest time that was
    # believed, and `doubted_since` the first of a run of times that were not: see clock.py.
    "ALTER TABLE gallery ADD COLUMN config_file TEXT",
    "ALTER TABLE gallery ADD COLUMN site_settings TEXT",
    "ALTER TABLE gallery ADD COLUMN clock INTEGER",
    "ALTER TABLE gallery ADD COLUMN doubted_since INTEGER",
    """UPDATE gallery SET clock = (SELECT coalesce(max(time), strftime('%s', 'now') * 1000000)
        FROM (SELECT time FROM audit UNION SELECT max(time) FROM events WHERE kind = 'named'))""",
    # The flags of an erasure may now also be 2: only the queue's walks are left to wait for.
    "ALTER TABLE erasures ADD COLUMN in_memory_redis INTEGER NOT NULL DEFAULT 1",
    # Salted hashes that find a person's former names in paths: see redaction.py. A length of 0
    # stands for a name that was changed before these were kept.
    """CREATE TABLE name_marks (
        person_id TEXT NOT NULL,
        length INTEGER NOT NULL,
        digest TEXT NOT NULL,
        UNIQUE (person_id, digest)
    )""",
    """INSERT OR IGNORE INTO name_marks SELECT person_id, 0, '' FROM audit
        WHERE action = 'rename' AND person_id IN (SELECT id FROM people)""",
    # The fingerprints of walks that were removed or erased, so that no import brings them back.
    """CREATE TABLE removed_walks (
        digest TEXT PRIMARY KEY,
        recording TEXT,
        person_id TEXT NOT NULL
    )""",
    # Every sink that has been configured. `fed` says that the service last ran with it.
    "CREATE TABLE sinks (name TEXT PRIMARY KEY, fed INTEGER NOT NULL)",
    """CREATE TABLE sink_erasures (
        person_id TEXT NOT NULL REFERENCES erasures ON DELETE CASCADE,
        sink TEXT NOT NULL,
        sent INTEGER NOT NULL DEFAULT 0,
        PRIMARY KEY (sink, person_id)
    )""",
    "CREATE INDEX unsent_erasures ON sink_erasures (sink) WHERE NOT sent",
    """CREATE TRIGGER owe_erasure AFTER INSERT ON erasures BEGIN
        REPLACE INTO sink_erasures (person_id, sink) SELECT new.person_id, name FROM sinks;
    END""",
    # What the MQTT broker may retain. No topic here holds a person's name.
    "CREATE TABLE retained_topics (topic TEXT PRIMARY KEY, subject TEXT NOT NULL)",
    # An event's `kind` may now be missed. For one from a file, `recording` is the file's
    # fingerprint, and its age counts from `read_at`.
    "ALTER TABLE events ADD COLUMN recording TEXT",
    "ALTER TABLE events ADD COLUMN read_at INTEGER",
    "ALTER TABLE recent_walks ADD COLUMN read_at INTEGER",
    "CREATE INDEX events_by_age ON events (coalesce(read_at, time))",
    "CREATE INDEX events_by_recording ON events (recording, read_at) WHERE recording IS NOT NULL",
    # An erasure looks for a name in each path once, however many events have that path.
    """CREATE INDEX events_by_input ON events (json_extract(body, '$.data.input'))
        WHERE json_extract(body, '$.data.input') IS NOT NULL""",
    "CREATE INDEX recent_walks_by_age ON recent_walks (coalesce(read_at, time))",
    # Files that were read to their end. `owed` is their number of events, until all have arrived.
    """CREATE TABLE files_read (
        key TEXT PRIMARY KEY,
        recording TEXT NOT NULL,
        read_at INTEGER NOT NULL,
        owed INTEGER NOT NULL,
        interrupted INTEGER NOT NULL
    )""",
    "CREATE INDEX files_read_by_age ON files_read (read_at)",
    # A person has said that the walk is right, whatever the advice.
    "ALTER TABLE walks ADD COLUMN checked INTEGER NOT NULL DEFAULT 0",
    "CREATE INDEX walks_by_track ON walks (track) WHERE track IS NOT NULL",
    # The recogniser added the walk by itself: see learnt.py.
    "ALTER TABLE walks ADD COLUMN learnt INTEGER NOT NULL DEFAULT 0",
    "CREATE INDEX learnt_walks_by_age ON walks (enrolled_at) WHERE learnt",
    # The recent walks that the service has yet to study: see unstudied.py.
    "ALTER TABLE gallery ADD COLUMN study_after INTEGER NOT NULL DEFAULT 0",
    "CREATE TABLE unstudied (track TEXT PRIMARY KEY REFERENCES recent_walks ON DELETE CASCADE)",
    """CREATE TRIGGER study_walk AFTER INSERT ON recent_walks BEGIN
        INSERT INTO unstudied VALUES (new.track);
    END""",
    # What each camera does to silhouettes, and the walks that wait to join that: see cameras.py.
    """CREATE TABLE camera_statistics (
        camera TEXT NOT NULL,
        direction TEXT NOT NULL,
        time INTEGER NOT NULL,
        packed BLOB NOT NULL,
        PRIMARY KEY (camera, direction)
    )""",
    "CREATE INDEX camera_statistics_by_age ON camera_statistics (time)",
    """CREATE TABLE pools (
        track TEXT PRIMARY KEY REFERENCES recent_walks ON DELETE CASCADE,
        camera TEXT NOT NULL,
        direction TEXT NOT NULL,
        time INTEGER NOT NULL
    )""",
    "CREATE INDEX pools_by_camera ON pools (camera, direction, time)",
    # The ids that merges have retired, and whose they are now.
    "CREATE TABLE merged (id TEXT PRIMARY KEY, person_id TEXT NOT NULL)",
    # Revised walks whose `walk.revised` is not in Redis yet: see revisions.py.
    """CREATE TABLE unsent_revisions (
        event_id TEXT PRIMARY KEY REFERENCES events (id) ON DELETE CASCADE,
        made_by TEXT NOT NULL,
        time INTEGER NOT NULL
    )""",
    # What a review asks, and its "no" answers: see suggestions.py.
    """CREATE TABLE suggestions (
        track TEXT PRIMARY KEY REFERENCES recent_walks ON DELETE CASCADE,
        person_id TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
        event_id TEXT NOT NULL UNIQUE REFERENCES events (id) ON DELETE CASCADE,
        suggested_by TEXT,
        reach INTEGER NOT NULL,
        margin REAL NOT NULL
    )""",
    """CREATE INDEX suggestions_by_person
        ON suggestions (person_id, suggested_by IS NULL, reach DESC, margin DESC)""",
    """CREATE TABLE refusals (
        track TEXT NOT NULL REFERENCES recent_walks ON DELETE CASCADE,
        person_id TEXT NOT NULL,
        PRIMARY KEY (track, person_id)
    )""",
    """CREATE TABLE snapshots (
        track TEXT PRIMARY KEY REFERENCES recent_walks ON DELETE CASCADE,
        jpeg BLOB NOT NULL
    )""",
    # The walks that the model `rejudged_with` has yet to see: see second_looks.py.
    "ALTER TABLE gallery ADD COLUMN rejudged_with TEXT",
    "ALTER TABLE gallery ADD COLUMN rejudged_inputs TEXT",
    """CREATE TABLE second_looks (
        track TEXT PRIMARY KEY REFERENCES recent_walks ON DELETE CASCADE,
        camera TEXT NOT NULL,
        day TEXT NOT NULL,
        time INTEGER NOT NULL
    )""",
    # Each walk's object in Frigate, or null for none. `settled` says that its label is up to date.
    """CREATE TABLE frigate_matches (
        event_id TEXT PRIMARY KEY REFERENCES events (id) ON DELETE CASCADE,
        object_id TEXT,
        settled INTEGER NOT NULL,
        has_clip INTEGER NOT NULL DEFAULT 0,
        has_snapshot INTEGER NOT NULL DEFAULT 0
    )""",
    "CREATE INDEX frigate_matches_by_object ON frigate_matches (object_id)",
    "CREATE INDEX unsettled_matches ON frigate_matches (object_id) WHERE NOT settled",
    # The sub labels that we wrote. A row stays until Frigate is seen not to have that label.
    """CREATE TABLE frigate_labels (
        object_id TEXT NOT NULL,
        digest TEXT NOT NULL,
        person_id TEXT NOT NULL,
        PRIMARY KEY (object_id, digest)
    )""",
)

STEPS: tuple[tuple[str, ...], ...] = (_VERSION_1, _VERSION_2)
VERSION = len(STEPS)

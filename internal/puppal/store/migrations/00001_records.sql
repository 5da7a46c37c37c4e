-- One schema serves SQLite and PostgreSQL. A record is the JSON in its data column;
-- the other columns copy what queries need. Instants are Unix milliseconds.

-- +goose Up
CREATE TABLE installation (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

CREATE TABLE rate_limits (
    name       TEXT PRIMARY KEY,
    uses       BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);

CREATE TABLE households (
    id       TEXT PRIMARY KEY,
    revision BIGINT NOT NULL,
    data     TEXT NOT NULL
);

CREATE TABLE users (
    household_id TEXT NOT NULL REFERENCES households ON DELETE CASCADE,
    id           TEXT NOT NULL,
    login        TEXT NOT NULL UNIQUE,
    created_at   BIGINT NOT NULL,
    data         TEXT NOT NULL,
    PRIMARY KEY (household_id, id)
);

CREATE TABLE pets (
    household_id TEXT NOT NULL REFERENCES households ON DELETE CASCADE,
    id           TEXT NOT NULL,
    created_at   BIGINT NOT NULL,
    due_at       BIGINT NOT NULL,
    data         TEXT NOT NULL,
    PRIMARY KEY (household_id, id)
);
CREATE INDEX pets_due ON pets (due_at);

CREATE TABLE cares (
    household_id TEXT NOT NULL REFERENCES households ON DELETE CASCADE,
    id           TEXT NOT NULL,
    code         TEXT NOT NULL UNIQUE,
    starts_at    BIGINT NOT NULL,
    is_open      BIGINT NOT NULL,
    data         TEXT NOT NULL,
    PRIMARY KEY (household_id, id)
);
CREATE INDEX cares_open ON cares (household_id) WHERE is_open = 1;

CREATE TABLE handbooks (
    household_id TEXT NOT NULL,
    care_id      TEXT NOT NULL,
    pet_id       TEXT NOT NULL,
    data         TEXT NOT NULL,
    PRIMARY KEY (household_id, pet_id, care_id),
    FOREIGN KEY (household_id, care_id) REFERENCES cares ON DELETE CASCADE,
    FOREIGN KEY (household_id, pet_id) REFERENCES pets ON DELETE CASCADE
);

CREATE TABLE check_ins (
    household_id   TEXT NOT NULL,
    id             TEXT NOT NULL,
    pet_id         TEXT NOT NULL,
    care_id        TEXT,
    taken_at       BIGINT NOT NULL,
    day            TEXT NOT NULL,
    sender_key     TEXT,
    upload_sha256  TEXT,
    awaits         TEXT,
    is_trusted     BIGINT NOT NULL,
    has_activities BIGINT NOT NULL,
    severity       BIGINT NOT NULL,
    reading        TEXT NOT NULL,
    data           TEXT NOT NULL,
    PRIMARY KEY (household_id, id),
    FOREIGN KEY (household_id, pet_id) REFERENCES pets ON DELETE CASCADE
);
CREATE INDEX check_ins_time ON check_ins (household_id, pet_id, taken_at, id);
CREATE INDEX check_ins_care ON check_ins (household_id, care_id, taken_at, id) WHERE care_id IS NOT NULL;
CREATE INDEX check_ins_awaits ON check_ins (household_id, awaits, taken_at) WHERE awaits IS NOT NULL;
CREATE UNIQUE INDEX check_ins_key ON check_ins (household_id, pet_id, sender_key) WHERE sender_key IS NOT NULL;
CREATE UNIQUE INDEX check_ins_upload ON check_ins (household_id, pet_id, upload_sha256) WHERE upload_sha256 IS NOT NULL;

CREATE TABLE days (
    household_id TEXT NOT NULL,
    pet_id       TEXT NOT NULL,
    day          TEXT NOT NULL,
    data         TEXT NOT NULL,
    PRIMARY KEY (household_id, pet_id, day),
    FOREIGN KEY (household_id, pet_id) REFERENCES pets ON DELETE CASCADE
);

CREATE TABLE reviews (
    household_id TEXT NOT NULL,
    pet_id       TEXT NOT NULL,
    day          TEXT NOT NULL,
    data         TEXT NOT NULL,
    PRIMARY KEY (household_id, pet_id, day),
    FOREIGN KEY (household_id, pet_id) REFERENCES pets ON DELETE CASCADE
);

CREATE TABLE voices (
    household_id TEXT NOT NULL,
    pet_id       TEXT NOT NULL,
    day          TEXT NOT NULL,
    data         TEXT NOT NULL,
    PRIMARY KEY (household_id, pet_id, day),
    FOREIGN KEY (household_id, pet_id) REFERENCES pets ON DELETE CASCADE
);

CREATE TABLE alerts (
    household_id TEXT NOT NULL REFERENCES households ON DELETE CASCADE,
    id           TEXT NOT NULL,
    occasion     TEXT NOT NULL,
    inbox        TEXT NOT NULL,
    pet_id       TEXT,
    care_id      TEXT,
    check_in_id  TEXT,
    raised_at    BIGINT NOT NULL,
    is_unread    BIGINT NOT NULL,
    data         TEXT NOT NULL,
    PRIMARY KEY (household_id, id),
    UNIQUE (household_id, occasion),
    FOREIGN KEY (household_id, pet_id) REFERENCES pets ON DELETE CASCADE,
    FOREIGN KEY (household_id, care_id) REFERENCES cares ON DELETE CASCADE,
    FOREIGN KEY (household_id, check_in_id) REFERENCES check_ins ON DELETE CASCADE
);
CREATE INDEX alerts_inbox ON alerts (household_id, inbox, raised_at, id);
CREATE INDEX alerts_pet ON alerts (household_id, pet_id, raised_at);
CREATE INDEX alerts_check_in ON alerts (household_id, check_in_id) WHERE check_in_id IS NOT NULL;
CREATE INDEX alerts_unread ON alerts (household_id, inbox) WHERE is_unread = 1;

CREATE TABLE deliveries (
    household_id TEXT NOT NULL,
    id           TEXT NOT NULL,
    alert_id     TEXT NOT NULL,
    is_sending   BIGINT NOT NULL,
    data         TEXT NOT NULL,
    PRIMARY KEY (household_id, id),
    FOREIGN KEY (household_id, alert_id) REFERENCES alerts ON DELETE CASCADE
);
CREATE INDEX deliveries_alert ON deliveries (household_id, alert_id);
CREATE INDEX deliveries_sending ON deliveries (household_id) WHERE is_sending = 1;

CREATE TABLE phones (
    household_id TEXT NOT NULL REFERENCES households ON DELETE CASCADE,
    id           TEXT NOT NULL,
    user_id      TEXT,
    care_id      TEXT,
    data         TEXT NOT NULL,
    PRIMARY KEY (household_id, id),
    FOREIGN KEY (household_id, user_id) REFERENCES users ON DELETE CASCADE,
    FOREIGN KEY (household_id, care_id) REFERENCES cares ON DELETE CASCADE
);

CREATE TABLE credentials (
    household_id TEXT NOT NULL REFERENCES households ON DELETE CASCADE,
    digest       TEXT NOT NULL UNIQUE,
    kind         TEXT NOT NULL,
    user_id      TEXT,
    care_id      TEXT,
    created_at   BIGINT NOT NULL,
    expires_at   BIGINT,
    data         TEXT NOT NULL,
    PRIMARY KEY (household_id, digest),
    FOREIGN KEY (household_id, user_id) REFERENCES users ON DELETE CASCADE,
    FOREIGN KEY (household_id, care_id) REFERENCES cares ON DELETE CASCADE
);

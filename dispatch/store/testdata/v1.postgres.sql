CREATE TABLE dispatch_card (
    name text NOT NULL,
    document text NOT NULL,
    updated_at bigint NOT NULL
);
CREATE TABLE dispatch_checkpoint (
    event_id bigint NOT NULL,
    token text NOT NULL
);
CREATE TABLE dispatch_claim (
    id bytea NOT NULL,
    payload bytea NOT NULL,
    decision_id text NOT NULL,
    trace_id text NOT NULL,
    caller text NOT NULL,
    target text NOT NULL,
    lease_until bigint NOT NULL,
    reason text NOT NULL,
    expires_at bigint NOT NULL,
    output bytea
);
CREATE TABLE dispatch_event (
    id bigint NOT NULL,
    at bigint NOT NULL,
    kind text NOT NULL,
    decision_id text NOT NULL,
    trace_id text NOT NULL,
    depth bigint NOT NULL,
    caller text NOT NULL,
    target text NOT NULL,
    outcome text NOT NULL,
    reason text NOT NULL,
    latency_us bigint NOT NULL,
    detail text NOT NULL,
    hash bytea NOT NULL,
    seal bytea NOT NULL
);
CREATE TABLE dispatch_key (
    hash bytea NOT NULL,
    name text NOT NULL,
    created_at bigint NOT NULL,
    revoked_at bigint NOT NULL
);
CREATE TABLE dispatch_rule (
    caller text NOT NULL,
    tag text NOT NULL,
    target text NOT NULL,
    deny boolean NOT NULL,
    trusted_only boolean NOT NULL,
    taints boolean NOT NULL,
    note text NOT NULL
);
CREATE TABLE dispatch_setting (
    name text NOT NULL,
    value text NOT NULL
);
CREATE TABLE dispatch_trace (
    id text NOT NULL,
    handoffs bigint NOT NULL,
    expires_at bigint NOT NULL
);
CREATE TABLE sovereignty_format (
    component text NOT NULL,
    version bigint NOT NULL
);
INSERT INTO dispatch_card VALUES ('echo', '{
  "name": "echo",
  "description": "",
  "skills": [
    {
      "id": "say",
      "name": "",
      "description": "",
      "tags": []
    }
  ],
  "x-sbd": {
    "agent_id": "echo",
    "transport": "http",
    "endpoint": "http://agent.example",
    "permission_policy": "compute",
    "sensitivity": "privileged"
  }
}', 1798911160823);
INSERT INTO dispatch_card VALUES ('spare', '{
  "name": "spare",
  "description": "",
  "skills": [
    {
      "id": "say",
      "name": "",
      "description": "",
      "tags": []
    }
  ],
  "x-sbd": {
    "agent_id": "spare",
    "transport": "http",
    "endpoint": "http://agent.example",
    "permission_policy": "compute",
    "sensitivity": "privileged"
  }
}', 1798911160858);
INSERT INTO dispatch_checkpoint VALUES (0, 'eyJhbGciOiJFZERTQSIsImtpZCI6IkQtSGlTa1hNM3E3Z0tHR3N4aG40X01PY0VPcmd3OTFnMWpoMDRHeTJvdVkiLCJ0eXAiOiJkaXNwYXRjaC1jaGVja3BvaW50K2p3cyJ9.eyJsb2ciOiJOVDdNV0ZVSTRPNExDQUhES0w3SUZLVElWNiIsImV2ZW50IjowLCJoYXNoIjoiSnR3dzl1Rl8tZDdYR1FzMUNFR2ZnTzM0ck1iX2dVUnBtQ0ExSVhadWlLayIsImlhdCI6MTc5ODkxMTE2MH0._Muo_VqzzuVnNNOzIJfHHiRokXyGnexUVBOweuCQBLk0uaXB2fCh4gPlfRIJrUCk7dWk6D6rbuaJHH7hgA5mAA');
INSERT INTO dispatch_checkpoint VALUES (11, 'eyJhbGciOiJFZERTQSIsImtpZCI6IkQtSGlTa1hNM3E3Z0tHR3N4aG40X01PY0VPcmd3OTFnMWpoMDRHeTJvdVkiLCJ0eXAiOiJkaXNwYXRjaC1jaGVja3BvaW50K2p3cyJ9.eyJsb2ciOiJOVDdNV0ZVSTRPNExDQUhES0w3SUZLVElWNiIsImV2ZW50IjoxMSwiaGFzaCI6ImxxaF93N2VXSTJzQXV1NDFfWExoaWFVVjl4aE42VjVOdXNTaDZWOFM3YlkiLCJpYXQiOjE3OTg5MTExNjF9.UK0SScNsh-rGYZRoXcurL2G64uDvuulidFSc4YtSYX-OnlGbFMHxx1ARrpST1OOD4kW9OGvF809IWCtsGVOyBw');
INSERT INTO dispatch_claim VALUES ('\xcb620f2162f319a9af84f52bbfbf9eae21f8258b9601408f87fea4e60dd4dcf1', '\x6ca6119c3b70d3b7f2f594f4f9603ac2c0fc5d4345736c5ea9ff5b55e4c8b5c1', 'MR4UN5K7LCKE6BONSYSOHRBSDU', 'da89b67eb409595d2d0220a4cda689ef', 'key:ci', 'echo', 1798911166041, 'allowed', 8106111161057, '\xa4b5b28c4b804caaddc9ef5f2b1856acc0914236b2d22be17b72a446208ec447b71a52d54d');
INSERT INTO dispatch_claim VALUES ('\x44347b58f49bc48c0e0e0a72b4c5eb5ca60e48c4edbf6563baaaa63286d9368a', '\xc1c574e3fc140c14c912c5d76588b1aa8e904f7e86450de3e34113c064bc8eed', 'L2QUFFO3JZTC5C2NMAK7PVTBRI', '8a25325d7626481666fccdfef5b7ed5f', 'key:ci', 'echo', 1798911166073, 'interrupted', 0, NULL);
INSERT INTO dispatch_event VALUES (1, 1798911160823, 'change', '', '', 0, 'local:op', 'echo', '', '', 0, '{"message":"set card: http, capability compute, sensitivity "}', '\xf6386b2b60af64c535157a3c3c4122348824b62e1fc767b8190538564206eadb', '\xefde8793c27bf3976ffc072cc61fb0a2');
INSERT INTO dispatch_event VALUES (2, 1798911160858, 'change', '', '', 0, 'local:op', 'spare', '', '', 0, '{"message":"set card: http, capability compute, sensitivity "}', '\xf50a5d734a91916c2e910797e1307dd7ef5d99cd5cd1a37dbfe2f25ab46bb8a5', '\xad90e80a5a27bb8663acedee2d911652');
INSERT INTO dispatch_event VALUES (3, 1798911160912, 'change', '', '', 0, 'local:op', '*', '', '', 0, '{"message":"set rule: allow * to *"}', '\xfd5fe9b4aeacff0b3894577c785c3d7c3835bc6183df9ae44293c09cfc788146', '\x82d4d624b6fe6bdcae6eed97e590a8d2');
INSERT INTO dispatch_event VALUES (4, 1798911160956, 'change', '', '', 0, 'local:op', '', '', '', 0, '{"message":"add key ci"}', '\x111deb650318a30c9b5c38a9eeebe18891c55bde010340ba120764d0eeec7417', '\x9d5e0a216f33bf0cf8995e003397ee3c');
INSERT INTO dispatch_event VALUES (5, 1798911160985, 'change', '', '', 0, 'local:op', 'spare', '', '', 0, '{"message":"set rule: deny key:ci to spare"}', '\x4388049548acb3dcb4351c26cf6d7d10c758d3467d5740a345fc8f65edb7640a', '\x5d3e01bbeaddb046a06e65e6766596c5');
INSERT INTO dispatch_event VALUES (6, 1798911161041, 'forward', 'MR4UN5K7LCKE6BONSYSOHRBSDU', 'da89b67eb409595d2d0220a4cda689ef', 0, 'key:ci', 'echo', '', '', 0, '{"provenance":"trusted","capability":"compute","rule":"allow * to *","payload_bytes":5}', '\x9af0e5c03f2b0c38f18cfa48fca56e12e124b7dee080df76e8e137004444002e', '\x3b98568db834786474aef3592fc302a7');
INSERT INTO dispatch_event VALUES (7, 1798911161057, 'outcome', 'MR4UN5K7LCKE6BONSYSOHRBSDU', 'da89b67eb409595d2d0220a4cda689ef', 0, 'key:ci', 'echo', 'completed', 'allowed', 27383, '{"output_bytes":9}', '\xe93e97c8e9e80f6b2e2104a1e00d5b7d447b198d0cce92f492cf32d7aad9f677', '\xacd738bb5a9b453042f65b4c17b7459f');
INSERT INTO dispatch_event VALUES (8, 1798911161070, 'replay', 'N2PBIIMNGXT57ZVFPEZDNASNN6', '643c0f58d7305bc3e307ac4d4c8671c4', 0, 'key:ci', 'echo', 'replayed', 'allowed', 6287, '{"provenance":"trusted","capability":"compute","rule":"allow * to *","replay_of":"MR4UN5K7LCKE6BONSYSOHRBSDU","payload_bytes":5,"output_bytes":9}', '\xd35c47bf93aa9d51006230e2ec9a9f673d114adf6089d342f18b9f1ca83d9bd0', '\xe9ba4de45a27a11cab43c184e4b5baae');
INSERT INTO dispatch_event VALUES (9, 1798911161072, 'denial', 'XS7NKVRCJ3VHU6CJQHJP3BACSK', '940252de895d2b6f165144d40d2af41d', 0, 'key:ci', 'spare', 'denied', 'policy_denied', 6, '{"provenance":"trusted","capability":"full","intent":"say it","rule":"deny key:ci to spare","message":"a rule denies this caller a target of this name"}', '\x74d216812f8d63dba6fe348157dc07db1c0ee2d5272ce4f8cf7072af83d232fa', '\xe0d2e132b109611ffff60842c38db61f');
INSERT INTO dispatch_event VALUES (10, 1798911161073, 'forward', 'L2QUFFO3JZTC5C2NMAK7PVTBRI', '8a25325d7626481666fccdfef5b7ed5f', 0, 'key:ci', 'echo', '', '', 0, '{"provenance":"trusted","capability":"compute","rule":"allow * to *","payload_bytes":5}', '\x8a132f92cfa4800c979b435a1a8e9e93b7586d03a9a0fecf1c036bd624fd0187', '\xf1f87713b250be3bdf9362d48f383f63');
INSERT INTO dispatch_event VALUES (11, 1798911161078, 'outcome', 'L2QUFFO3JZTC5C2NMAK7PVTBRI', '8a25325d7626481666fccdfef5b7ed5f', 0, 'key:ci', 'echo', 'unknown', 'interrupted', 4213, '{"message":"file already closed","output_bytes":9,"tools":[{"kind":"edit","title":"Edit a file","allowed":false}]}', '\x96a87fc3b796236b00baee35fd72e189a515f7184de95e4dbac4a1e95f12edb6', '\xf9be95e61fe21899f54ff87b451f4559');
INSERT INTO dispatch_key VALUES ('\x7d881c263bb3301dc8a1558312a143795b3a14b2838679fdb679be267e4ed779', 'ci', 1798911160956, 0);
INSERT INTO dispatch_rule VALUES ('*', '', '*', false, false, false, '');
INSERT INTO dispatch_rule VALUES ('key:ci', '', 'spare', true, false, false, '');
INSERT INTO dispatch_setting VALUES ('log_id', 'NT7MWFUI4O4LCAHDKL7IFKTIV6');
INSERT INTO dispatch_setting VALUES ('key_check', '61590d449ff0d6611b0a7c342d2a4103f85707462848fad41bb77aee03cf5ea3');
INSERT INTO dispatch_setting VALUES ('revision', '7XN3TGJH524MWOZOOVYUQX5O7P');
INSERT INTO dispatch_trace VALUES ('trace', 7, 8106111161093);
INSERT INTO sovereignty_format VALUES ('dispatch', 1);
ALTER TABLE ONLY dispatch_card
    ADD CONSTRAINT dispatch_card_pkey PRIMARY KEY (name);
ALTER TABLE ONLY dispatch_checkpoint
    ADD CONSTRAINT dispatch_checkpoint_pkey PRIMARY KEY (event_id);
ALTER TABLE ONLY dispatch_claim
    ADD CONSTRAINT dispatch_claim_pkey PRIMARY KEY (id);
ALTER TABLE ONLY dispatch_event
    ADD CONSTRAINT dispatch_event_pkey PRIMARY KEY (id);
ALTER TABLE ONLY dispatch_key
    ADD CONSTRAINT dispatch_key_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY dispatch_rule
    ADD CONSTRAINT dispatch_rule_pkey PRIMARY KEY (caller, tag, target, deny);
ALTER TABLE ONLY dispatch_setting
    ADD CONSTRAINT dispatch_setting_pkey PRIMARY KEY (name);
ALTER TABLE ONLY dispatch_trace
    ADD CONSTRAINT dispatch_trace_pkey PRIMARY KEY (id);
ALTER TABLE ONLY sovereignty_format
    ADD CONSTRAINT sovereignty_format_pkey PRIMARY KEY (component);
CREATE INDEX dispatch_claim_expiry ON dispatch_claim USING btree (expires_at);
CREATE INDEX dispatch_trace_expiry ON dispatch_trace USING btree (expires_at);

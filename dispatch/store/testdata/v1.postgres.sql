CREATE TABLE dispatch_bucket (
    caller text NOT NULL,
    tokens double precision NOT NULL,
    at bigint NOT NULL
);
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
    output bytea,
    call_id bytea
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
CREATE TABLE dispatch_mandate (
    id text NOT NULL,
    chain text NOT NULL,
    root bytea NOT NULL,
    installed_at bigint NOT NULL
);
CREATE TABLE dispatch_parked (
    id bytea NOT NULL,
    call_id text NOT NULL,
    caller text NOT NULL,
    target text NOT NULL,
    rejected boolean NOT NULL,
    expires_at bigint NOT NULL,
    content bytea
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
CREATE TABLE mandate_accounts (
    link bytea NOT NULL,
    budget bigint NOT NULL,
    spent text NOT NULL
);
CREATE TABLE mandate_calls (
    id bytea NOT NULL,
    allowed bigint NOT NULL,
    settled bigint NOT NULL,
    outcome text NOT NULL
);
CREATE TABLE mandate_holds (
    link bytea NOT NULL,
    budget bigint NOT NULL,
    seq bigint NOT NULL,
    lapses bigint NOT NULL,
    amount text NOT NULL
);
CREATE TABLE mandate_links (
    id bytea NOT NULL,
    token text NOT NULL
);
CREATE TABLE mandate_receipts (
    seq bigint NOT NULL,
    token text NOT NULL
);
CREATE TABLE mandate_revocations (
    link bytea NOT NULL,
    at bigint NOT NULL,
    token text NOT NULL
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
}', 1798912374475);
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
}', 1798912374515);
INSERT INTO dispatch_checkpoint VALUES (0, 'eyJhbGciOiJFZERTQSIsImtpZCI6IkQtSGlTa1hNM3E3Z0tHR3N4aG40X01PY0VPcmd3OTFnMWpoMDRHeTJvdVkiLCJ0eXAiOiJkaXNwYXRjaC1jaGVja3BvaW50K2p3cyJ9.eyJsb2ciOiJPM09OMktTNjdKRjVTNTU1NVdINk1QSTRMNiIsImV2ZW50IjowLCJoYXNoIjoiSkkyV2Z3NVJwZ1B5Z2I1YjVOdnBSeGhBSk54Rm9PeXVCZ1NmN2JFQTBvSSIsImlhdCI6MTc5ODkxMjM3NH0.VAh6bMIPnqGEBpj6wrc85POz4I9F4lk06HLiua6ht0Cin4V9TEhchzt9RQKD8LLfGIVfreyULX_7BHXfIooqBw');
INSERT INTO dispatch_checkpoint VALUES (18, 'eyJhbGciOiJFZERTQSIsImtpZCI6IkQtSGlTa1hNM3E3Z0tHR3N4aG40X01PY0VPcmd3OTFnMWpoMDRHeTJvdVkiLCJ0eXAiOiJkaXNwYXRjaC1jaGVja3BvaW50K2p3cyJ9.eyJsb2ciOiJPM09OMktTNjdKRjVTNTU1NVdINk1QSTRMNiIsImV2ZW50IjoxOCwiaGFzaCI6ImxCa013dGhXd2R6S1VobEk4bktuOC1jcmptVVU1Y1Fid3NOSWpkZnhZdHMiLCJpYXQiOjE3OTg5MTIzNzR9.5UEISP1Fk8P86MuR8Q-dLV75ldODQ5M9QIan_tvnhlEPn5HH5aSpYgc8bb_aOb5UnHDQe8DEQVtU2yPGs9g-Ag');
INSERT INTO dispatch_claim VALUES ('\xcb620f2162f319a9af84f52bbfbf9eae21f8258b9601408f87fea4e60dd4dcf1', '\x6ca6119c3b70d3b7f2f594f4f9603ac2c0fc5d4345736c5ea9ff5b55e4c8b5c1', 'QZL7UHL4RCJDW5ENF7GWEJWAR7', '7f1b6fa7c804f0fd5e4025d2253f05d6', 'key:ci', 'echo', 1798912379683, 'allowed', 8106112374697, '\xa8f6ab03ae7f3942f590aa19fc72871818372778f11da1a77baa5d22967a3fa13f69237465', NULL);
INSERT INTO dispatch_claim VALUES ('\xdba648d9a6d14d755af36087b7c41b216ba701afa55f6f287c4fb58da0382312', '\x9e26fe50b857e3756c8338cf271c44724b7adccbc07152501e3ce26c740520f7', 'YDZPZWBWAPF7D67T4QQOPM65SQ', '58ab65a07a3e52ddf9a45e905e8d8413', 'key:ci', 'echo', 1798912379818, 'allowed', 0, NULL, '\xc8a6a850515fac088342879f4363c263ab976da3377d6c16d9f20192a51b879f');
INSERT INTO dispatch_claim VALUES ('\xd03fea669b92a620010ac66ff3501ece876b3c00fb886a05640ec615246b5a70', '\x9e26fe50b857e3756c8338cf271c44724b7adccbc07152501e3ce26c740520f7', 'YDZPZWBWAPF7D67T4QQOPM65SQ', '58ab65a07a3e52ddf9a45e905e8d8413', 'key:ci', 'echo', 1798912379818, 'allowed', 8106112374846, '\xb34c57af120b6c1302cbd3148c8e8c9e440cd4f430faea046a24ff8d5b35478ac069957b1b1edfff063c1ea57a374154286938ede42ac9851211c0edc5844910e435d116293a8c7bdb3e5d19cab9ad3ddd277326151bcae737f4cd5620ba8cedd0a456445ea576f43edfffbb11e945e50c0dd3c6b67afd54f9b24a450877929ea8b1dc4f6b57c811288d90299ac7713b8f1621fc1236ea2f3dd1f5c35185be747ed43a9d57b274be560f1b845817ca55d50cf3395673bd4a72761d4e2f0ab81b4b1d6035dbe9b5fc1b6b46f73de14ac711a930077a8adb3d3cc4d9e65ded676160173486a2ec866366414f4686b492bba409b84ca7f596828f5febbc029fe0d76dc42592a60f3f9054ce258ba23c44ab945c710c89eeeefe7d65e3efd190a99491f9d5cf38e4ff32b2b754ef585823c62f0d2371b272ccd14655f1a61f8ffe21296fb6ab4271986c6f02d447363d9f96313a2408726d5b993f34a834b75a9a0b46f96d99efbe2d4883f2a6b62aec714cc44fe1d4c2ce1e5458832ba7e55895ae7368870651d3a0fca5f38db2f0735303654cff071cddcc9598e9d3adf0f14a21f6e41eee843e22d25cfe961092ebfdef9cc42849d26f7c5bf350b42784f7ad085af17c2bf4305a9dc1f95f5790a512fb3086cb7514c7d1972b30cfda7017d790fd099dee7fe00396bde39b255f281e4df2be3a5c376fa5a8f613248ace16e8a09c6abfa019a95541fbe0f8eb2e4f0272b67b63ff08fec3391b40adcfc228eec40ccd47a95cdcc998f7aa09e1c985cd445a0ae94018d5ba591a62a8b69924b076e748f9b0abe87d6925e9f7a9ea48f72bfe381f8bfe5d22deacd631e0ae9533597f77887526c3afef22faf5fb78ab75455fe158fa986dba6b768357d7d8fb9be94311e4205884a590c79520464c98526c76798176089cd117b14784629cd1a6c7055759df209b87466a6552f49861c95ca27b650ccb8b00b220a28617ea650febba88fc1a6974ed7a518b74e9460df324d791b61a0ee820d1b5cc70b58135b775adb21080bd821df4ed816c37bdaaac1fcb7a878ca1afc5e9544e5f6deb260364b3ed1cfbd77e9894350c1680de36aa4d4e4802eccf64910cda6299dd05b792ae8b360df5c1f87e5ab65ff5703177e7922bc0db3b853578aeeb7b1061e5ff400a8abe8a62ff3cbae53967920e863d7e020946e8f3012ad4d86bde2af755d77d4bc28ec3dbad0a01ddcefa191b66bbfd346cc92e97f90256f1560725cad8866e4316faf464ab7c3afe196af4eeee57164b7a306b80000247ebd22c0fe3ba265e9ea1b3342ec2e67a119e6341aa4379d953c6e30351c089c3502d1037df6a8767fdc60cd017c324f88e9c669d09abacd0cea2777343eda774b70b5e82ba1f44e41e86dcf73de346d96f3bd52da1e546b17a6451a1fdc220704adcd6950a14ce30666cef0de5a704fe14c4c0029bfdc479ae56314c373f10e1585f008ebbeb3dd15323dce6d159324bae6ad2eb882afc56631755c6c6882489dbe9b49ac76dc6b35c3b372b9b31ec7385182b6c7665fb621176e69f786d34b855663ac7d251c7fd86ccd1213059b39fbe3aa78ad50be5b938f47798ccb5f1d4a632164a3cce378e4a50648dba768e5c252296deb1ac4362cefa0ad4f360cea194a1972c00fe569a7f4804b89209140a16280a2fdc07f463ec81ee0802566c31dee2e7c3e0d7af37f7e643498ccb329b68f268a61e48e804443477bebf2f689e2949c8509ddeeb07b802a0590eeb8a8b7eb3da714a36acd1827df9c2c89439a078925d0aaa016432f6197d210472858004c7c0b0b1b5f4534979d780c5e0ea911230558b2fdcbc47abb16167bde7ad422e9752b21aa38a018a93e9f74c64aec636fbd74ead9c5b6c5996cfdc71822fcafc88f3ab9abadbf838046212ea4c18dfac7358302a746a3e5b8104c60dd12e8cf9a3c8c80d807e80df635cc2d15870fdd5b8cf52bc527055343d342ec813bd598669585b8e4c03de37bcf3d97c4b40d6da46682d64cfdcee9f09babd39081c9b8e398f1a7af7bfd0ea02e445c04ac13598c64a0ddf69ecaddf36f56c19e754c10d2f6b6cb388e4962a06e989e87ed67851ce017e23e26bb044f5b17df1fea0d52171f3b00b98dc9a252aed3eaf371f28a4158940cf42c22dc3ab1f508f65b637c21938e5c234971767ee3c60654cf23be04750dbb6fa82cee6d0cb8bb9c7f8399fde1211ee46baa97e75f97d1ac80e34ae2977c3d2311621d095d6e1166e6a1da9c3d051419cef551acb13d54cd7e88bcc79a33fef424217593e12ad600a56e7b7d9fe91445aa2d9694cc004a754c97b6106807de35a7451d0c46d66e598214bc226fa2bd5cdc2e7091a90b626c3f1e31116754b6bb2f1ec426d05471187e88ad246274854a195e9c41733c712bd456b6b6f9d7e5dd382cc38dd427fc10d355379210fe14dce618d3da77e2c0a820d9f0897a41812ad66b464415177869b22d165b93a86cdc3ae3fb1bf350041c5d12c0a2eec7a73aeb358f714b388c638763379e6a62fba2018f888c0cf4481cc6fc39a40400d412199a36f21d5f90d267cdd1d91ee49e0b24dbf153fd92af159f41ef0d72ccd6740563283c4ef6d77a1667302633cd653b6bb1e5f7fba21bff31c2ede20a839b42b4d6857e97a86d31280d74ee08499b60480ae07bae8a2c79bd49e434aa949ad28db27a3316061ce', '\xc8a6a850515fac088342879f4363c263ab976da3377d6c16d9f20192a51b879f');
INSERT INTO dispatch_claim VALUES ('\x44347b58f49bc48c0e0e0a72b4c5eb5ca60e48c4edbf6563baaaa63286d9368a', '\xc1c574e3fc140c14c912c5d76588b1aa8e904f7e86450de3e34113c064bc8eed', 'RC2GRTUCW4627PC5MXMPUFTHUN', '9fcfe30f78ff75870950dc3cd47584db', 'key:ci', 'echo', 1798912379951, 'interrupted', 0, NULL, NULL);
INSERT INTO dispatch_event VALUES (1, 1798912374475, 'change', '', '', 0, 'local:op', 'echo', '', '', 0, '{"message":"set card: http, capability compute, sensitivity "}', '\x3cc4a20f7e2cb9bed46630a3c818759e54e4d65376588bf47ac493c442f213a9', '\x8f898a9e86ae421a498d46a400151eda');
INSERT INTO dispatch_event VALUES (2, 1798912374515, 'change', '', '', 0, 'local:op', 'spare', '', '', 0, '{"message":"set card: http, capability compute, sensitivity "}', '\xb7ba01435d7315109100d29468c188b888d92a90804ec4d1a3ca3fd509064a68', '\x07603cbe8cc7fa69233bc60d1abcad2a');
INSERT INTO dispatch_event VALUES (3, 1798912374550, 'change', '', '', 0, 'local:op', '*', '', '', 0, '{"message":"set rule: allow * to *"}', '\xc7556a02b4135cca2a8ba95d77e0d45814bfaf1d5bf3e69bc2f5a680567eef96', '\x33df686eec4e13a09b64daa46d66405b');
INSERT INTO dispatch_event VALUES (4, 1798912374591, 'change', '', '', 0, 'local:op', '', '', '', 0, '{"message":"add key ci"}', '\x0c82324e2ae541cc5196e7cf160a54d211be4cd484a3823d8caa5fe99eb3eb2d', '\x9e5338545bf73401e5045a70c808f43d');
INSERT INTO dispatch_event VALUES (5, 1798912374636, 'change', '', '', 0, 'local:op', 'spare', '', '', 0, '{"message":"set rule: deny key:ci to spare"}', '\x5be64dc161d1a0be8dcb9276726b59a7dd4d18ff29a30584880374666c699728', '\x3425c54ce89cf75727a48f6413876c70');
INSERT INTO dispatch_event VALUES (6, 1798912374683, 'forward', 'QZL7UHL4RCJDW5ENF7GWEJWAR7', '7f1b6fa7c804f0fd5e4025d2253f05d6', 0, 'key:ci', 'echo', '', '', 0, '{"provenance":"trusted","capability":"compute","rule":"allow * to *","payload_bytes":5}', '\x6daefa568386293770d4bc07bd53e6503384a4d1ba47153a51dab3ae98c7f95f', '\xa66a24a803bf55f4d59bf11860f65018');
INSERT INTO dispatch_event VALUES (7, 1798912374697, 'outcome', 'QZL7UHL4RCJDW5ENF7GWEJWAR7', '7f1b6fa7c804f0fd5e4025d2253f05d6', 0, 'key:ci', 'echo', 'completed', 'allowed', 30917, '{"output_bytes":9}', '\xd63621f3f131abb43d230f3bae3b4273cd020f21269348472062269999cbab96', '\x15d18522834173f93a69d6742cc80b57');
INSERT INTO dispatch_event VALUES (8, 1798912374720, 'replay', 'RIDEIOCTQPRM3KKSEOYNOJGJXT', 'cc04ed05e4576985ba8acf6810e4f440', 0, 'key:ci', 'echo', 'replayed', 'allowed', 9400, '{"provenance":"trusted","capability":"compute","rule":"allow * to *","replay_of":"QZL7UHL4RCJDW5ENF7GWEJWAR7","payload_bytes":5,"output_bytes":9}', '\xc79496bf7308d15cc300b573437d2cd749602a65c27664e9f8e673786cc061f3', '\xf8f4ee7554f103f7eab9b51437af2168');
INSERT INTO dispatch_event VALUES (9, 1798912374726, 'denial', '3BZEGH4VMW2XQPRETAVESA7MXO', '8ba959bf2ca143fcad0b449595e7b7f3', 0, 'key:ci', 'spare', 'denied', 'policy_denied', 46, '{"provenance":"trusted","capability":"full","intent":"say it","rule":"deny key:ci to spare","message":"a rule denies this caller a target of this name"}', '\xf904f9b4e5deff6a6ea876253cbae56ff882a6952bb87e7d87ac4e655d0c635e', '\xcaca1d215dc7828b6432e5aa483d73d9');
INSERT INTO dispatch_event VALUES (10, 1798912374738, 'change', '', '', 0, 'local:op', '', '', '', 0, '{"message":"install mandate e54f4b8d2d26524239eabc18f3c43017c3e19eae229aa4a66d68a23e8bfdd271 for key:ci"}', '\xc6e5ec32bb6ed3e93fd0b756aec408e03b38a2c47672acc2048839d1a3acf0fc', '\xdafa2894e37ed80376e2fd4702e75ae8');
INSERT INTO dispatch_event VALUES (11, 1798912374784, 'change', '', '', 0, 'local:op', '', '', '', 0, '{"message":"set the packet policy fixture"}', '\xa6147115173027e993bd04fd0a57b88c2de9057dcca7303340f66dda5eaa96bb', '\xf2de4c2bf396c23f9ef9149cd601af32');
INSERT INTO dispatch_event VALUES (12, 1798912374818, 'forward', 'YDZPZWBWAPF7D67T4QQOPM65SQ', '58ab65a07a3e52ddf9a45e905e8d8413', 0, 'key:ci', 'echo', '', '', 0, '{"provenance":"trusted","capability":"compute","intent":"Call the tool.","effect_type":"echo","rule":"allow * to *"}', '\x4b5a24cad84f1d3e8ecc11fb4a54a37b308f6ae011ccece50b0b46c0d2558fba', '\x04044fe45cecbad7f119fae71c4191c2');
INSERT INTO dispatch_event VALUES (13, 1798912374846, 'outcome', 'YDZPZWBWAPF7D67T4QQOPM65SQ', '58ab65a07a3e52ddf9a45e905e8d8413', 0, 'key:ci', 'echo', 'completed', 'allowed', 28874, '{"effect_type":"echo","call_id":"c8a6a850515fac088342879f4363c263ab976da3377d6c16d9f20192a51b879f","output_bytes":156}', '\xc8682bdab8de66284141e863231ff6e18c6f1435a5260cb50376fbae7d73b5b4', '\x3c22cb40d71830eafaafcb3c54160a5c');
INSERT INTO dispatch_event VALUES (14, 1798912374886, 'denial', '6DYIGGD7JIO5CYKEW57Z6AYBKD', 'eaad5be370b2dfd70de41d844939682a', 0, 'key:ci', 'echo', 'needs_approval', 'approval_required', 17678, '{"provenance":"trusted","capability":"compute","intent":"Call the tool.","effect_type":"echo","call_id":"074183da3b7f1bfe693db00126c61fc32cb55fe7718d983fc31c26de08d4ebf5","rule":"allow * to *","message":"a person must approve call 074183da3b7f; send the same action again once they have"}', '\x0eb9a39ffba958cea6df41d533c72e913743d79b49c911a7bc926c97e4741273', '\x8b58174007dedc6c04fff5d54a2254ca');
INSERT INTO dispatch_event VALUES (15, 1798912374902, 'change', '', '', 0, 'local:op', 'echo', '', '', 0, '{"message":"reject call 074183da3b7f1bfe693db00126c61fc32cb55fe7718d983fc31c26de08d4ebf5"}', '\xa88c381f21e216b51c088345e0b2cb42512766c16c1ec9f95034dc70c72f64e1', '\x3d32dbce12966bcf4ab3ba6cc6ef4220');
INSERT INTO dispatch_event VALUES (16, 1798912374942, 'denial', 'ECMMEYRBYADZV64NIC6NAGKHAU', 'fa7f840409f7be29553f52d5d3bc9c89', 0, 'key:ci', 'echo', 'needs_approval', 'approval_required', 27040, '{"provenance":"trusted","capability":"compute","intent":"Call the tool.","effect_type":"echo","call_id":"8fc45eabc1a8501db3d0b9a3331bcc35b36bf276a3c6da72296baadde1bbe22b","rule":"allow * to *","message":"a person must approve call 8fc45eabc1a8; send the same action again once they have"}', '\x9e68342588d36b5c6218ad0a40dc8224acc903cfc9321a623c2926bb883766be', '\x2738923172c2279be8f990355d554434');
INSERT INTO dispatch_event VALUES (17, 1798912374951, 'forward', 'RC2GRTUCW4627PC5MXMPUFTHUN', '9fcfe30f78ff75870950dc3cd47584db', 0, 'key:ci', 'echo', '', '', 0, '{"provenance":"trusted","capability":"compute","rule":"allow * to *","payload_bytes":5}', '\x8fd2bed10d976c9947dc290095f1e3a72472d022e40fe3c83148634708c7e5b9', '\x1e3cf1f9961ffc2fe13ebb00e5ae06dc');
INSERT INTO dispatch_event VALUES (18, 1798912374963, 'outcome', 'RC2GRTUCW4627PC5MXMPUFTHUN', '9fcfe30f78ff75870950dc3cd47584db', 0, 'key:ci', 'echo', 'unknown', 'interrupted', 13057, '{"message":"file already closed","output_bytes":9,"tools":[{"kind":"edit","title":"Edit a file","allowed":false}]}', '\x94190cc2d856c1dcca521948f272a7f3e72b8e6514e5c41bc2c3488dd7f162db', '\x92851423a413d9add786270feb0cc2e6');
INSERT INTO dispatch_key VALUES ('\xf23a1ad28e1e3eeba65c3e4d502d827564f03dc57be8664bbf9188efdb8e3cb4', 'ci', 1798912374591, 0);
INSERT INTO dispatch_mandate VALUES ('e54f4b8d2d26524239eabc18f3c43017c3e19eae229aa4a66d68a23e8bfdd271', 'eyJhbGciOiJFZERTQSIsImtpZCI6IlVERFJlT1psMWlwWEFmcDl3WXNtMTNzREJNSzVvZy0tUVdkQmp6dWY2bzQiLCJ0eXAiOiJtYW5kYXRlLWxpbmsrand0In0.eyJqdGkiOiJLVjUzTEZVM0VSVUlWVlY0RENEWlMyMkdSUCIsImF1ZCI6InNiZCIsImlhdCI6MTc5ODkxMjM3NCwiZXhwIjo4MTA2MTEyMzc0LCJjbmYiOnsiandrIjp7Imt0eSI6Ik9LUCIsImNydiI6IkVkMjU1MTkiLCJ4IjoiLXFHanQ4OGlWTFl4cGlxWDRkamt5U0gzdVRpOGVZUVZKT01xTkMtUV8wdyJ9fSwic3ViIjoia2V5OmNpIiwic2NvcGUiOnsiYWxsb3ciOlt7ImVmZmVjdF90eXBlIjoiZWNobyIsInRvb2wiOiJlY2hvIiwib3BlbiI6dHJ1ZX1dLCJidWRnZXRzIjpbeyJzdW0iOiIvcGF5bG9hZC9uIiwibWF4IjoxMDB9XSwiYXBwcm92YWxzIjpbeyJ1bmxlc3MiOnsiL3BheWxvYWQvbiI6eyJyYW5nZSI6WzEsMzBdfX0sImJ5IjpbInNzaC1lZDI1NTE5IEFBQUFDM056YUMxbFpESTFOVEU1QUFBQUlJcUk0OTEwQ2ZHVi9WTGJMVHk2WFhMS1p3bS9IWlFTRy9OMGlBRzBEMjljIl19XX19.huFuwq95freHQIHX5zUKn4v_VA29pRrY_IdTc-hpBVtoDF37TrEBMgtx4OMxiKclsR0UHBWj0eGbGrKf4EILDg', '\x8a88e3dd7409f195fd52db2d3cba5d72ca6709bf1d94121bf3748801b40f6f5c', 1798912374738);
INSERT INTO dispatch_parked VALUES ('\xe49d6b82ed1a90fc5c3553cd67039f3be1954fa0618eddb790ce7e7d0cc2e949', '074183da3b7f1bfe693db00126c61fc32cb55fe7718d983fc31c26de08d4ebf5', 'key:ci', 'echo', true, 0, NULL);
INSERT INTO dispatch_parked VALUES ('\xd2ad9986e3f9b9b60aaa1e3c643a71bcfecee8987d8124f573066275092c2b4e', '8fc45eabc1a8501db3d0b9a3331bcc35b36bf276a3c6da72296baadde1bbe22b', 'key:ci', 'echo', false, 1798915974000, '\x2abc29ed46582f4b0fb6566dcd346a494aa611958b44caecd9851c59cabf0de2baa83769921f5fe9107d01b0a0dc79695b47534f7ba147fc1504a9dcfb0e03a508d8cd8ecefa4f4d1297e51f656c66bbb84f36563ec8aedf13406860be54802daca163208f66acffdc8503c946bae0016554a6db02f8693e9794833e8268c922a6e9ca9c704fafcc652b7998cb7980142f3f90862f88691608e942311571f4ec3782c6a3182949a8b40b8b29d033ab296befca95a8a7125b60fd7324e9f201da21386d44307a14592f1b69df02ef8aabcde5987e023b0fcfe8750ca901b752d2532e871a3278feed06f182b9b9d81f2e0f46efd7747da199efdf1c1709fb9c0860a880e1016781080a9265825b6cc6bef0ceda2acb5c9c54663a26860ed2b462af05c277923590387830b3cd551d1e7fb3d01d2a400ccf0309b344ae5aabe964fd800db0e489ca362f7feaf8f4d15257e12c151484e4fb3bb0ba4290dceb5495a71bc54ef274a1c6957a5ade5fd2d6fc38aa845b9cdde4d234e6227e353db128a43e1173907e23f00319b4cbb357f3cb7173f38f0d7755ac3de8a1c39673fc405bed1a2e7240cae37628a5692031cbd087b75931c4c14fc3d55c69a251ebdf42a587b236c28931ddae14bad8cf82797919e6e8c5a173049ca81d6dc95d89131952908d8372512b390b3eff282f0622f7a4300a21d96c9caf16e2dc56d9af67db50dded39cb6d7e20b9b5216d651bdbf3b300da824854c5c7bbb2852cc1fafbf27ccf0959aea18df1c69c1d1ce529f45c10563f3410d9527a7432b12a63b3051e50dbc87ae2cc8999e5185f28cf2dcef007e7b957b333b6b512fc4f9eed493f30bbd764e482b870b9c231c8c56980857dd48886521f0847b194fd808c2a8ffc1b301c421727c8f2c25238443cbbf49f447dea8f28556775149a38c2db1c422e605ef6735333ba19b6d731fbee540e31c83ad1a401258a90320c9823fd1a6cd79d93946e58a790ecd79de8abd0b6896af45966ce312bb9f0366e89b1795ad0df77b29c494f4008b6387f18daa7d1ab9ead288f1a25b29abde4407f38791fa9e8198f4c73e4e5fe6ac9029e4d23192ab51dfdb1ba4686a5259466a5ba4a0703103ddc6fc72b37bb928d5983fb8c3864410dd9566efbe27a1868d40c0174df50b2d5a109db23ce44d90bee78211d8ccf723dc97e708bb13d9fcade09f6103f98c05579b5e9071f90347f69f16de5fe95b2a10787c793f6fb94e544bbc6c5cc706dfe4ca1318870c24fceb66565d074b8de069a224d12f668e16892fe35ffee3fc315b62d22ca7e3cf3a27f3ab73c9db45416081e10ecc31b7dd8aab7b30188e69ceda851ffff71776598755d934513af2cd672bdb9f187bbc7d5d158c186e5589331c7defe782bddb2c6bcb2596c65636bbe727076b82d0d2c1ff6c5b4c21ca356c305444af3b573f24a6e68b0f6ec9ba16518aa318f075b1d7d78167fe98c3d41fa6522acdaf43046265c559357dc445aae170c0a8346b3ce263cae4e038391a151c6b968a621079821a10b5f390d69b07ebaf7e40984ba4e238e3a47e66256dc3730eebf198514cc48c57b7c917e2622e3f7e309617173323f64749a0a13973f39d629dcd18a3ded8b4430535ce4507e047085514a2d51b28d5015284e9d134fef59624b8549059ed2ae70ec70bf3b027a6a60116781b1f197e9b5c8e9f1a03691581c642f2a8b325505fb8db4958e4602bd36b95e7218d5af6ce5d16ca110476d43797d36926dd3d56bb51d3cb5b16ba69e8e4698fca1eede781f43d786c8653ecde681ccbffb4c7aac0a7380b365bf604568a861b803e26fd45974c5c05d76c50b1f8646315a621e097195535fbdeed5d87b57374743b1186817632732d5af92278a6d76b59c2899ca0f5dd02cda243282409af9a7c6ac9dbf9be069ca64b451a60a2a0eb380247a44c6a2cceef9e16878d715f5834b867c914f1f9cf4384005a2a5d9346d7472558626a251eccbad3b600d9fba2224abde72621545c474f8984355c46d92b4459deb2931719796fa764145db69c2534888dfebce5a971a648785d56badc6b1f875257a97c7fd74bcd23d0528104b2bc6a158580ec75a05fccd162807');
INSERT INTO dispatch_rule VALUES ('*', '', '*', false, false, false, '');
INSERT INTO dispatch_rule VALUES ('key:ci', '', 'spare', true, false, false, '');
INSERT INTO dispatch_setting VALUES ('log_id', 'O3ON2KS67JF5S5555WH6MPI4L6');
INSERT INTO dispatch_setting VALUES ('audience', 'sbd');
INSERT INTO dispatch_setting VALUES ('key_check', '61590d449ff0d6611b0a7c342d2a4103f85707462848fad41bb77aee03cf5ea3');
INSERT INTO dispatch_setting VALUES ('packet_policy', '{"schema_version":"0.1","policy_id":"fixture","trusted_verifier_ids":[],"max_cloud_exposure_classification":"summary","require_measured_exposure_for_privacy_claims":false,"trusted_metadata_origins":[],"forbidden_client_metadata_keys":[],"forbidden_side_effect_types":[],"risk_floor_by_effect_type":{}}');
INSERT INTO dispatch_setting VALUES ('verifier_keys', '');
INSERT INTO dispatch_setting VALUES ('revision', 'IRKNQGHQRYGSSHLOUZWMP6SIOZ');
INSERT INTO dispatch_trace VALUES ('trace', 7, 8106112374974);
INSERT INTO mandate_accounts VALUES ('\xe54f4b8d2d26524239eabc18f3c43017c3e19eae229aa4a66d68a23e8bfdd271', 0, '20');
INSERT INTO mandate_calls VALUES ('\xc8a6a850515fac088342879f4363c263ab976da3377d6c16d9f20192a51b879f', 1, 2, 'done');
INSERT INTO mandate_links VALUES ('\xe54f4b8d2d26524239eabc18f3c43017c3e19eae229aa4a66d68a23e8bfdd271', 'eyJhbGciOiJFZERTQSIsImtpZCI6IlVERFJlT1psMWlwWEFmcDl3WXNtMTNzREJNSzVvZy0tUVdkQmp6dWY2bzQiLCJ0eXAiOiJtYW5kYXRlLWxpbmsrand0In0.eyJqdGkiOiJLVjUzTEZVM0VSVUlWVlY0RENEWlMyMkdSUCIsImF1ZCI6InNiZCIsImlhdCI6MTc5ODkxMjM3NCwiZXhwIjo4MTA2MTEyMzc0LCJjbmYiOnsiandrIjp7Imt0eSI6Ik9LUCIsImNydiI6IkVkMjU1MTkiLCJ4IjoiLXFHanQ4OGlWTFl4cGlxWDRkamt5U0gzdVRpOGVZUVZKT01xTkMtUV8wdyJ9fSwic3ViIjoia2V5OmNpIiwic2NvcGUiOnsiYWxsb3ciOlt7ImVmZmVjdF90eXBlIjoiZWNobyIsInRvb2wiOiJlY2hvIiwib3BlbiI6dHJ1ZX1dLCJidWRnZXRzIjpbeyJzdW0iOiIvcGF5bG9hZC9uIiwibWF4IjoxMDB9XSwiYXBwcm92YWxzIjpbeyJ1bmxlc3MiOnsiL3BheWxvYWQvbiI6eyJyYW5nZSI6WzEsMzBdfX0sImJ5IjpbInNzaC1lZDI1NTE5IEFBQUFDM056YUMxbFpESTFOVEU1QUFBQUlJcUk0OTEwQ2ZHVi9WTGJMVHk2WFhMS1p3bS9IWlFTRy9OMGlBRzBEMjljIl19XX19.huFuwq95freHQIHX5zUKn4v_VA29pRrY_IdTc-hpBVtoDF37TrEBMgtx4OMxiKclsR0UHBWj0eGbGrKf4EILDg');
INSERT INTO mandate_receipts VALUES (1, 'eyJhbGciOiJFZERTQSIsImtpZCI6ImR0U1V1ZWFseFEzMm1hVDJrU01TMmhZMEVpM3U2TVY1NGlTVDZ3dkFHaWciLCJ0eXAiOiJtYW5kYXRlLXJlY2VpcHQrand0In0.eyJzZXEiOjEsInRpbWVfbXMiOjE3OTg5MTIzNzQ4MTgsImNhbGxfaWQiOiJjOGE2YTg1MDUxNWZhYzA4ODM0Mjg3OWY0MzYzYzI2M2FiOTc2ZGEzMzc3ZDZjMTZkOWYyMDE5MmE1MWI4NzlmIiwibGlua3MiOlsiZTU0ZjRiOGQyZDI2NTI0MjM5ZWFiYzE4ZjNjNDMwMTdjM2UxOWVhZTIyOWFhNGE2NmQ2OGEyM2U4YmZkZDI3MSJdLCJkZWNpc2lvbiI6ImFsbG93IiwicmVhc29uIjoiYWxsb3dlZCIsImNoYXJnZXMiOlt7ImxpbmsiOjAsImJ1ZGdldCI6MCwiYW1vdW50IjoiMjAiLCJyZWZ1bmRhYmxlIjp0cnVlfV19.SQyF0zmaMnzFGGzRDY5KmoUkDUYOmpgJnLqkk9HjAL_I_9zverC2vL_knBiZabCHD2o9PAF0LGhv5o3XUBYzDw');
INSERT INTO mandate_receipts VALUES (2, 'eyJhbGciOiJFZERTQSIsImtpZCI6ImR0U1V1ZWFseFEzMm1hVDJrU01TMmhZMEVpM3U2TVY1NGlTVDZ3dkFHaWciLCJ0eXAiOiJtYW5kYXRlLXJlY2VpcHQrand0In0.eyJzZXEiOjIsInByZXYiOiI4NzNlZTAwNWEyMWViOGQ2YWZiNmY4MjJhNmVmOTI1MzJiNDA5OWYyN2E1Y2I3YjQyZjdhYTc3NDFmOTIyNTA5IiwidGltZV9tcyI6MTc5ODkxMjM3NDg0NiwiY2FsbF9pZCI6ImM4YTZhODUwNTE1ZmFjMDg4MzQyODc5ZjQzNjNjMjYzYWI5NzZkYTMzNzdkNmMxNmQ5ZjIwMTkyYTUxYjg3OWYiLCJsaW5rcyI6WyJlNTRmNGI4ZDJkMjY1MjQyMzllYWJjMThmM2M0MzAxN2MzZTE5ZWFlMjI5YWE0YTY2ZDY4YTIzZThiZmRkMjcxIl0sImRlY2lzaW9uIjoiYWxsb3ciLCJyZWFzb24iOiJhbGxvd2VkIiwib3V0Y29tZSI6ImRvbmUifQ.o15ag2PTFNpuk-4n51qHP0uvalyL7hkgQ8l9mUigbOGgqQqXadHi6hQg_91WKWOZTU1S2OsKPKyVOR7PuffHBQ');
INSERT INTO mandate_receipts VALUES (3, 'eyJhbGciOiJFZERTQSIsImtpZCI6ImR0U1V1ZWFseFEzMm1hVDJrU01TMmhZMEVpM3U2TVY1NGlTVDZ3dkFHaWciLCJ0eXAiOiJtYW5kYXRlLXJlY2VpcHQrand0In0.eyJzZXEiOjMsInByZXYiOiJmM2VjOWFjZmVjN2E4OWZiNWQ4OGM3NGQ0NzRlYjdkZTkxY2Y3ZTZiN2QxODA5OGE1YThkYTAwNjU2ZDgzMjEwIiwidGltZV9tcyI6MTc5ODkxMjM3NDg3MCwiY2FsbF9pZCI6IjA3NDE4M2RhM2I3ZjFiZmU2OTNkYjAwMTI2YzYxZmMzMmNiNTVmZTc3MThkOTgzZmMzMWMyNmRlMDhkNGViZjUiLCJsaW5rcyI6WyJlNTRmNGI4ZDJkMjY1MjQyMzllYWJjMThmM2M0MzAxN2MzZTE5ZWFlMjI5YWE0YTY2ZDY4YTIzZThiZmRkMjcxIl0sImRlY2lzaW9uIjoibmVlZHNfYXBwcm92YWwiLCJyZWFzb24iOiJhcHByb3ZhbF9yZXF1aXJlZCJ9.KH8cgoLG3W-qsMmefvOhAL65iCaBI6kmy7xgOT-RUjaS_m7UdDcJ_bQQrZTLLHP1t3bOhKF-GA4mh-HE2Kd9Dg');
INSERT INTO mandate_receipts VALUES (4, 'eyJhbGciOiJFZERTQSIsImtpZCI6ImR0U1V1ZWFseFEzMm1hVDJrU01TMmhZMEVpM3U2TVY1NGlTVDZ3dkFHaWciLCJ0eXAiOiJtYW5kYXRlLXJlY2VpcHQrand0In0.eyJzZXEiOjQsInByZXYiOiI0ZGNhOTZkMGYyMjI3ODMwMzYyNTkzMDI2ODA0NGJlYTdhZWFhOTBiZTQ2Y2ZjYWFlNDA1ZjdlNGNmZmU4ZDhiIiwidGltZV9tcyI6MTc5ODkxMjM3NDkxOCwiY2FsbF9pZCI6IjhmYzQ1ZWFiYzFhODUwMWRiM2QwYjlhMzMzMWJjYzM1YjM2YmYyNzZhM2M2ZGE3MjI5NmJhYWRkZTFiYmUyMmIiLCJsaW5rcyI6WyJlNTRmNGI4ZDJkMjY1MjQyMzllYWJjMThmM2M0MzAxN2MzZTE5ZWFlMjI5YWE0YTY2ZDY4YTIzZThiZmRkMjcxIl0sImRlY2lzaW9uIjoibmVlZHNfYXBwcm92YWwiLCJyZWFzb24iOiJhcHByb3ZhbF9yZXF1aXJlZCJ9.nail06jViy8XIFZZ3mSOXjqB4UMhaCbExscSX73vZRan5oPzzN01OH-nTG48G8GIaYLzUMdbm62r-5VVwssyBA');
INSERT INTO sovereignty_format VALUES ('dispatch', 1);
INSERT INTO sovereignty_format VALUES ('mandate', 1);
ALTER TABLE ONLY dispatch_bucket
    ADD CONSTRAINT dispatch_bucket_pkey PRIMARY KEY (caller);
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
ALTER TABLE ONLY dispatch_mandate
    ADD CONSTRAINT dispatch_mandate_pkey PRIMARY KEY (id);
ALTER TABLE ONLY dispatch_parked
    ADD CONSTRAINT dispatch_parked_pkey PRIMARY KEY (id);
ALTER TABLE ONLY dispatch_rule
    ADD CONSTRAINT dispatch_rule_pkey PRIMARY KEY (caller, tag, target, deny);
ALTER TABLE ONLY dispatch_setting
    ADD CONSTRAINT dispatch_setting_pkey PRIMARY KEY (name);
ALTER TABLE ONLY dispatch_trace
    ADD CONSTRAINT dispatch_trace_pkey PRIMARY KEY (id);
ALTER TABLE ONLY mandate_accounts
    ADD CONSTRAINT mandate_accounts_pkey PRIMARY KEY (link, budget);
ALTER TABLE ONLY mandate_calls
    ADD CONSTRAINT mandate_calls_pkey PRIMARY KEY (id);
ALTER TABLE ONLY mandate_holds
    ADD CONSTRAINT mandate_holds_pkey PRIMARY KEY (link, budget, seq);
ALTER TABLE ONLY mandate_links
    ADD CONSTRAINT mandate_links_pkey PRIMARY KEY (id);
ALTER TABLE ONLY mandate_receipts
    ADD CONSTRAINT mandate_receipts_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY mandate_revocations
    ADD CONSTRAINT mandate_revocations_pkey PRIMARY KEY (link);
ALTER TABLE ONLY sovereignty_format
    ADD CONSTRAINT sovereignty_format_pkey PRIMARY KEY (component);
CREATE INDEX dispatch_claim_expiry ON dispatch_claim USING btree (expires_at);
CREATE INDEX dispatch_parked_expiry ON dispatch_parked USING btree (expires_at);
CREATE INDEX dispatch_trace_expiry ON dispatch_trace USING btree (expires_at);

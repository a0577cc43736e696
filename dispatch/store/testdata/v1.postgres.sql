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
}', 1798912015250);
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
}', 1798912015282);
INSERT INTO dispatch_checkpoint VALUES (0, 'eyJhbGciOiJFZERTQSIsImtpZCI6IkQtSGlTa1hNM3E3Z0tHR3N4aG40X01PY0VPcmd3OTFnMWpoMDRHeTJvdVkiLCJ0eXAiOiJkaXNwYXRjaC1jaGVja3BvaW50K2p3cyJ9.eyJsb2ciOiI1RURMS0JBVlZLU0lTVzZNTU9IWk9VSE9XViIsImV2ZW50IjowLCJoYXNoIjoidGx3NVVPRUtDWE1zSWR0WlFEcHY0dEthaFpwc1BGR2Zja01rbVdhUzIwWSIsImlhdCI6MTc5ODkxMjAxNX0.myhWxQqyZP1xbjDzORY6BRpReHEclEAWc8yVdXJ6neisK3AWw1PX32x8cwySM8y5cZpycjzer2b_OGVo63dSCA');
INSERT INTO dispatch_checkpoint VALUES (18, 'eyJhbGciOiJFZERTQSIsImtpZCI6IkQtSGlTa1hNM3E3Z0tHR3N4aG40X01PY0VPcmd3OTFnMWpoMDRHeTJvdVkiLCJ0eXAiOiJkaXNwYXRjaC1jaGVja3BvaW50K2p3cyJ9.eyJsb2ciOiI1RURMS0JBVlZLU0lTVzZNTU9IWk9VSE9XViIsImV2ZW50IjoxOCwiaGFzaCI6ImxwQjRJUlloOUlRQmM5WlhGbm1zdFhPcXRtZWd2Y0lnZ2VnU1V2Z1NpZmMiLCJpYXQiOjE3OTg5MTIwMTV9.cchOmcHQxurRjwYKbNglgiDfI-EoTAjw_acU-yO5Aw_xErk-3sPTPue-T1GIe0zwteeJlmAsyi-dZBGj5JzEDw');
INSERT INTO dispatch_claim VALUES ('\xcb620f2162f319a9af84f52bbfbf9eae21f8258b9601408f87fea4e60dd4dcf1', '\x6ca6119c3b70d3b7f2f594f4f9603ac2c0fc5d4345736c5ea9ff5b55e4c8b5c1', 'YIOIWDB2CECTEJMTACMRAUE5DN', 'b88e4755808a62982f9ce818e24b5776', 'key:ci', 'echo', 1798912020407, 'allowed', 8106112015410, '\x7ea01213cbababfbcc262c1ee744fc6b89f3d996f239cd482b8525feb4f64beeb2d6692736', NULL);
INSERT INTO dispatch_claim VALUES ('\xdba648d9a6d14d755af36087b7c41b216ba701afa55f6f287c4fb58da0382312', '\x9e26fe50b857e3756c8338cf271c44724b7adccbc07152501e3ce26c740520f7', '772H2O4DYL2JA4RWCQBGJAMULW', '92783881e4a602ae24977a37b2f9e182', 'key:ci', 'echo', 1798912020473, 'allowed', 0, NULL, '\xc6e132e7743f437e4e2523fe0377cabbe67e7696647b750765f6997c88d7dbeb');
INSERT INTO dispatch_claim VALUES ('\xd03fea669b92a620010ac66ff3501ece876b3c00fb886a05640ec615246b5a70', '\x9e26fe50b857e3756c8338cf271c44724b7adccbc07152501e3ce26c740520f7', '772H2O4DYL2JA4RWCQBGJAMULW', '92783881e4a602ae24977a37b2f9e182', 'key:ci', 'echo', 1798912020473, 'allowed', 8106112015480, '\xe956526f2e13607744fa1acdc4f665d1739578901d591eaab759cae37b71c27292d463740385bd4b7fc9879ad95850aeb0bbf5339b8fe79299f626be875264ffb914c5c204266173f23f779273c91ddcf777950d85195d527889dfb8ffe8eceab4265b6ead1d92ca9683240fae8faa999fa9fcb7267c79ade0d4db0b1b2f7abeb1c1c05c9b7380ca7e0d01f2b657036ced6cd1dcdbfe3215592003e569a55368447261d56980562bfa2f79bac58354ecf5e27d3c9eccf3aac252b2a4e491b87f062b845ce8cc4f9e135999e91a9b674ee0217f1a0ee11ddd3b4f567867825b8518023fbf839b6987e5419538e200b8c1b790ab68ca9e972f032bf0e46a8959a8f75a0dc8e4b3c3e248ede117e7f67c0c0799626e66cbfe5d98f17a0644d773b2bf5e2844477fccf8e5bb00fe9954021f853525ca14605f962b051d92bd75534cee5d26116b9ac26f28a5b8c93f0b17e9bb438223928f4171fccbf5938e97dff0791dec2efc97f2640a7af16d64ff2703e4e87c0e394634a4140bd2907c7e79cb81d353e7bad68dd75e84dc587f651d252f2fc771d2119209e19aef294538af1118f0e1307a93143734907e5f6de491b129a2f815b490033faaa32d0a71a9b61815ede06e52b65861b21b93f8dcd2ad718c26a90308057bed86ab75a25dcc9dd3152735dc70676cc35100c0b246fd3c7de0337bec2bdbfad4979589983c1fffe055da4ad825b39253d65e127e14d6bf99062c2968411b5e9c2ca66e2102cd7ccd998ce8338f87dcb9d7c5844ffa1551288418409de98ada7e4fc214edcdfabb7407ac635a1dccd3c04d303493657a428de88a580dee13031233058d78d195046d9aa0690038c36bdffeccba9743abc57f2c4204240f6ac9309c2bf2974621e342441bed67b711390bebb5ef2b658cfbf03c8a2ece1e9674749dc7eb0f6dc9ea8e01c1b5d3ea2fcde1806bc91f8a4cd3a2c1701c3769b5a79a0574284acf53f27764399bbcd1b715a7a5f4280e8b2193fef9c18138bc0a970957b4a1c34f09bf24d4e35060cec4b5ee38fad1fbc638a09655418b9d7425e8d74b287281972fc286a53ddd89d9a552380a7c3b007b8f1b9c2da9d955f58f6012eb19a98e79793aad452832c5f161571ec238601a1965f97615a6a4cce1a8ffac5fb3ffbdd5ec08d76f7b6075e5072b6b95ae65a1a15939000a0a699dd734f6f4466ecfeee829dfd1c073626a992bed3a786aca788adb0cc976cd466d6b06bb551f29831f520b7db589d995d0cd20cf865c9be39ae850e2e2df18e1629685ea453ad67789c80fca27caeaa5db4cb1db0150cd3f2559d77d62b6f9f1141d34c51f6878820ac9fcd625f20f82f8185b18b6eef2c57260f03fd0a3e91fdc1fec92782db0e2e4c907eb36c8790a20753dfbefffbbe57d91c0a35cffb94f5f482e46aaae6eabe077408157da5d70486b9d70b4a80a4ca31f41711d8a77abc691f894e34b5078d57b2a749e2e698a13b246e313591a5fd5e64961bff8cd18c4ad71eb2d451b018e3e5decbd11eec497be1fc09f3310f8946f09eb901770d3d1d63b5247e965b56f070a2bf71276502c4577eb0b33757cf7758c9a8788a838ac9e606bf2111cde2440102bbd1d1c91dfb047cd3a272b9735ac00aeb7bb92c05fc06d886e87129474efdf7044d655e0081ab7f4a84e5a20a1917f7fc3e92fea6c3abe2fd434bdbf81d1a717d7f0ddd5f65c00bf0f9e354d760f69d6c3bbc88f4fca4e26c8bc8e025e48e710af19ad1376da2d9e7c5e06304e3f8694f1a19c4ffa69acc74a67302fc3abe4e8f79cc85e96c7c63c0320dafc6ee9311519ce45b7fbaa9a19d0d61d07fcffcd29b8b4d52c105071177f507117a0bb6f83b269beaf328eddb1a3406d58b35685651f361bccac64d38b775cd0069997a4e547fc9db7ae93beff1f4b39d1bed0973ee5ecbb255b0b8e59096665e20aae21ed7d61c295d33a2ebd535e45fd5cdf99345672f6879f537267b22e52ff3270eaf68f56e6329c70c09763c7fe0f0449da1c01172d530d3478b07205a82b30b1ea8ad25e4758777ef8d5dbd5690751a046bf5384c4d1f28bf70dc8c56a9770b7b8413a4b8697c19595568b44ce5a2eb3c037a435f148f15ab5d5b79c545cedfa368fdf474b2f66fd21fb409c716ee80c6caf66f3b75e6f27bcc2a61e0bde51624abad96fe89cafc1e1f2097828924e871a12fc2f23d60d2b7dc299eff1d3e59ad2c7b250783e4ca964cf949465dc18a6f2fc7ef38826715ffaa7a15360d6d97f79fed042b15e46b9357576cd80f57454bd7a4dccd439aeb74da89f759a0fbaaf6578da20fc1221afc3faa1e5c32270597949ded0a4078890d7dadb93d7c48ae7a54feed0d9a477224ed2a3467a26bbac8d41ef89dfb324616dd1eaf4df9a1b33394328109c4e85af4d61c25ef63228c72de025ff57d76f172379eaa3083e3bf7a11456046332bd70f1c4da7a827d47ed61da492dbfd8d570b4bdf139a346b3071b897d3f6f90862674248900c5cb7e10a11da871c4a6b11edf2f10575b5b9631cb1e897e073080bc7fd19a72a55fc21c549e9f55d12acad501d94be8e0bc03268abfe85991de0e2cdf92955c3511dce73b828998a907b858464d4078a86a0dbaa0c81c46e2c5cb75eb17797f762d88f27c6c22f168b074857b0628fd8fdab19bab310cb68b3bca0eeb7106c6066222f1586e3333ae70c0', '\xc6e132e7743f437e4e2523fe0377cabbe67e7696647b750765f6997c88d7dbeb');
INSERT INTO dispatch_claim VALUES ('\x44347b58f49bc48c0e0e0a72b4c5eb5ca60e48c4edbf6563baaaa63286d9368a', '\xc1c574e3fc140c14c912c5d76588b1aa8e904f7e86450de3e34113c064bc8eed', 'YPAFWZZPHSCS6JGSJ2BGWZR6ED', 'f1c61c14fad17015c3271356d1a66d1a', 'key:ci', 'echo', 1798912020514, 'interrupted', 0, NULL, NULL);
INSERT INTO dispatch_event VALUES (1, 1798912015250, 'change', '', '', 0, 'local:op', 'echo', '', '', 0, '{"message":"set card: http, capability compute, sensitivity "}', '\xea886021f58224462d013c6162f532acf434de9dc4f95c0ccd729736cc11f0f2', '\xe2e5125901ebc30dd4e63b343b263660');
INSERT INTO dispatch_event VALUES (2, 1798912015282, 'change', '', '', 0, 'local:op', 'spare', '', '', 0, '{"message":"set card: http, capability compute, sensitivity "}', '\x24a6ca964768b3ac22017e8672695cced63d6c8e1f60e6b277678d3db6087e4e', '\x505b365094b8aeefe95b9c72292bfa9a');
INSERT INTO dispatch_event VALUES (3, 1798912015310, 'change', '', '', 0, 'local:op', '*', '', '', 0, '{"message":"set rule: allow * to *"}', '\x1f612de602d09f9c71552cc1dcaaaaec3934adbfd7dfe6906cea57f16c979b15', '\x608f8b9a5ad631ebc3e0cb3160a5316d');
INSERT INTO dispatch_event VALUES (4, 1798912015339, 'change', '', '', 0, 'local:op', '', '', '', 0, '{"message":"add key ci"}', '\x75aa8b118826b5a5670f4e8e429b40d7d5ec34ead1e7ba2ca32f291ac6898f78', '\x983b2176827d3bb7a0c202d864229ecf');
INSERT INTO dispatch_event VALUES (5, 1798912015368, 'change', '', '', 0, 'local:op', 'spare', '', '', 0, '{"message":"set rule: deny key:ci to spare"}', '\x123e801576aae569d97d5fe125df3c5b8772833a881a8ac3e5c92fb3bdc6a520', '\xdf2e9cdc1b014d515ab28bbd7a3b43cd');
INSERT INTO dispatch_event VALUES (6, 1798912015407, 'forward', 'YIOIWDB2CECTEJMTACMRAUE5DN', 'b88e4755808a62982f9ce818e24b5776', 0, 'key:ci', 'echo', '', '', 0, '{"provenance":"trusted","capability":"compute","rule":"allow * to *","payload_bytes":5}', '\xaa553aaaa920b335a77fd18bdff2e6bbd0881394a6bca5a1d49b9dbf38ef75fb', '\x2c4c2d57c97ae3cc8d2c33aca62fd7fa');
INSERT INTO dispatch_event VALUES (7, 1798912015410, 'outcome', 'YIOIWDB2CECTEJMTACMRAUE5DN', 'b88e4755808a62982f9ce818e24b5776', 0, 'key:ci', 'echo', 'completed', 'allowed', 14166, '{"output_bytes":9}', '\xcb2f0e9b00c25aacd4ae9c71b9b8900bbe8bc7ee0035d59c934394bb59534006', '\x3d993fb24a08a974b168e5dafcab7d15');
INSERT INTO dispatch_event VALUES (8, 1798912015413, 'replay', '2AOPYCCHMVCFXDI5JPKN4AY6AG', 'd6eef1171fda905c17ee8706e749dd4a', 0, 'key:ci', 'echo', 'replayed', 'allowed', 800, '{"provenance":"trusted","capability":"compute","rule":"allow * to *","replay_of":"YIOIWDB2CECTEJMTACMRAUE5DN","payload_bytes":5,"output_bytes":9}', '\x644e3e276739f88fb7c3e4ee95379432229b51b535b0f7c1a7adfd071e0e6dda', '\x708aba06c9c98b4dfdc0c339796bbcf2');
INSERT INTO dispatch_event VALUES (9, 1798912015414, 'denial', 'RR2EKEHS5CY3FPYFPSZOUXLSKQ', '20232fcd01ca7eb3078e07c571637d45', 0, 'key:ci', 'spare', 'denied', 'policy_denied', 7, '{"provenance":"trusted","capability":"full","intent":"say it","rule":"deny key:ci to spare","message":"a rule denies this caller a target of this name"}', '\xec76382d11985b1621089dbfd3e27374e6e285819286d4e6441030ccdfe382b0', '\x7c9a62ca239ddbfa3454870f7569bed2');
INSERT INTO dispatch_event VALUES (10, 1798912015415, 'change', '', '', 0, 'local:op', '', '', '', 0, '{"message":"install mandate ded0cd1898fc274bd4085b77d2faf77eb846f0f79d65a62d771ee10443fcdf84 for key:ci"}', '\xd05ebd33523e3a7fc280416fdf4723a900a007cc1c5409cb325de3c6ce930f1c', '\x9339083ce20d9d366870a80cf94f2b91');
INSERT INTO dispatch_event VALUES (11, 1798912015443, 'change', '', '', 0, 'local:op', '', '', '', 0, '{"message":"set the packet policy fixture"}', '\xcd67935b0d31227adda4dc39758602999bc4650473f900df282de8b72450873f', '\x23ce6bbb387ea3bc7a9f43daf7a2d719');
INSERT INTO dispatch_event VALUES (12, 1798912015473, 'forward', '772H2O4DYL2JA4RWCQBGJAMULW', '92783881e4a602ae24977a37b2f9e182', 0, 'key:ci', 'echo', '', '', 0, '{"provenance":"trusted","capability":"compute","intent":"Call the tool.","effect_type":"echo","rule":"allow * to *"}', '\x38c616a3cd97be4b8172f8a8586500e376a0013c75cf5918a4e86677226f0186', '\xca35a25d05fc9f9d65b12c9eecfd0fd6');
INSERT INTO dispatch_event VALUES (13, 1798912015480, 'outcome', '772H2O4DYL2JA4RWCQBGJAMULW', '92783881e4a602ae24977a37b2f9e182', 0, 'key:ci', 'echo', 'completed', 'allowed', 9799, '{"effect_type":"echo","call_id":"c6e132e7743f437e4e2523fe0377cabbe67e7696647b750765f6997c88d7dbeb","output_bytes":156}', '\x17436be1c25ad7b53abae68bc9674c021503bb355778513ae4ecd973cc961f3a', '\xb58c69e91b8631d98a9cbacf84a88695');
INSERT INTO dispatch_event VALUES (14, 1798912015500, 'denial', 'ZZVAV5FUNMZ7QYWGY7I572PQH5', '1fe01fb15c9bffbe9feb7d38240e8fcc', 0, 'key:ci', 'echo', 'needs_approval', 'approval_required', 13739, '{"provenance":"trusted","capability":"compute","intent":"Call the tool.","effect_type":"echo","call_id":"895e6920ab876f6a95c09f6a2150a68656d0aea447c1b906e792315b1822ace6","rule":"allow * to *","message":"a person must approve call 895e6920ab87; send the same action again once they have"}', '\x9f82e0dad20790fb64651471e73783042b573ce6af7bba5131280db90147ef46', '\x2b5f182f94f702b1999a978f98eef4fd');
INSERT INTO dispatch_event VALUES (15, 1798912015505, 'change', '', '', 0, 'local:op', 'echo', '', '', 0, '{"message":"reject call 895e6920ab876f6a95c09f6a2150a68656d0aea447c1b906e792315b1822ace6"}', '\xdc93af17dc303ecde1e8f631ade49db0bbc4c430f6c157aad2f3451931664af3', '\x76210db065271ac1d09d1dad94a0a44b');
INSERT INTO dispatch_event VALUES (16, 1798912015511, 'denial', 'JVFCJI7KLXEWK5C4SUIFQX2CEH', '2c479845ab914f38a0146a4a153c133d', 0, 'key:ci', 'echo', 'needs_approval', 'approval_required', 4285, '{"provenance":"trusted","capability":"compute","intent":"Call the tool.","effect_type":"echo","call_id":"34859221e9b855e8d6affc01e80baae0c6ec4b1db6c2436db63063d6e461cbac","rule":"allow * to *","message":"a person must approve call 34859221e9b8; send the same action again once they have"}', '\x5c58a563c5c91a589e0b776780b6b6f69d4251f84ae2af42bedae1fddb5a6b6c', '\x64de08205997c3b438e96e9c13a1cf18');
INSERT INTO dispatch_event VALUES (17, 1798912015514, 'forward', 'YPAFWZZPHSCS6JGSJ2BGWZR6ED', 'f1c61c14fad17015c3271356d1a66d1a', 0, 'key:ci', 'echo', '', '', 0, '{"provenance":"trusted","capability":"compute","rule":"allow * to *","payload_bytes":5}', '\x902c8b939c8531a5029891d80654540ccbc6ba64eeefb2f63ed638ec5499ef4c', '\xaf4e2c5bf745b6e367757e8d25e0c0b6');
INSERT INTO dispatch_event VALUES (18, 1798912015518, 'outcome', 'YPAFWZZPHSCS6JGSJ2BGWZR6ED', 'f1c61c14fad17015c3271356d1a66d1a', 0, 'key:ci', 'echo', 'unknown', 'interrupted', 4104, '{"message":"file already closed","output_bytes":9,"tools":[{"kind":"edit","title":"Edit a file","allowed":false}]}', '\x969078211621f4840173d6571679acb573aab667a0bdc22081e81252f81289f7', '\x7abb43621ecf6e697d5a91846e6afea6');
INSERT INTO dispatch_key VALUES ('\xa68c90ab149574986fbd0d7c0ce812b091db373ada5bb38352468f49172d0d0d', 'ci', 1798912015339, 0);
INSERT INTO dispatch_mandate VALUES ('ded0cd1898fc274bd4085b77d2faf77eb846f0f79d65a62d771ee10443fcdf84', 'eyJhbGciOiJFZERTQSIsImtpZCI6IlVERFJlT1psMWlwWEFmcDl3WXNtMTNzREJNSzVvZy0tUVdkQmp6dWY2bzQiLCJ0eXAiOiJtYW5kYXRlLWxpbmsrand0In0.eyJqdGkiOiIzUVFXWURUVk1BU0U3NjdKSEFGVEoyNFozVSIsImF1ZCI6InNiZCIsImlhdCI6MTc5ODkxMjAxNSwiZXhwIjo4MTA2MTEyMDE1LCJjbmYiOnsiandrIjp7Imt0eSI6Ik9LUCIsImNydiI6IkVkMjU1MTkiLCJ4IjoiLXFHanQ4OGlWTFl4cGlxWDRkamt5U0gzdVRpOGVZUVZKT01xTkMtUV8wdyJ9fSwic3ViIjoia2V5OmNpIiwic2NvcGUiOnsiYWxsb3ciOlt7ImVmZmVjdF90eXBlIjoiZWNobyIsInRvb2wiOiJlY2hvIiwib3BlbiI6dHJ1ZX1dLCJidWRnZXRzIjpbeyJzdW0iOiIvcGF5bG9hZC9uIiwibWF4IjoxMDB9XSwiYXBwcm92YWxzIjpbeyJ1bmxlc3MiOnsiL3BheWxvYWQvbiI6eyJyYW5nZSI6WzEsMzBdfX0sImJ5IjpbInNzaC1lZDI1NTE5IEFBQUFDM056YUMxbFpESTFOVEU1QUFBQUlJcUk0OTEwQ2ZHVi9WTGJMVHk2WFhMS1p3bS9IWlFTRy9OMGlBRzBEMjljIl19XX19.nraG7OgXLsce8L8nJRmKBx0NJdc9CwzyossGvh-ptWDVQu4WJpMrievzsvgiGLZ4_KHu3mD-QsOiHPwoyNO2Cg', '\x8a88e3dd7409f195fd52db2d3cba5d72ca6709bf1d94121bf3748801b40f6f5c', 1798912015415);
INSERT INTO dispatch_parked VALUES ('\xe49d6b82ed1a90fc5c3553cd67039f3be1954fa0618eddb790ce7e7d0cc2e949', '895e6920ab876f6a95c09f6a2150a68656d0aea447c1b906e792315b1822ace6', 'key:ci', 'echo', true, 0, NULL);
INSERT INTO dispatch_parked VALUES ('\xd2ad9986e3f9b9b60aaa1e3c643a71bcfecee8987d8124f573066275092c2b4e', '34859221e9b855e8d6affc01e80baae0c6ec4b1db6c2436db63063d6e461cbac', 'key:ci', 'echo', false, 1798915615000, '\x6a2f02591bae5642d66076199ae56b396dc1f071de9c4b04d7d858b0146e8428a19e92a6bde54e598073652e525753d9370effc1f64c484ee1fd3d1ab405fb5aaf5a306042f2bade86028a223646564d11d529a169c16f590e4f8fe2adccc8a77549d4eeaeb9f28221f01f7e558730af545e06bb85eb89b66e8f1c41113f2176e7f68ed11d857bcf3029e54f025a1c2c52b530754ddfabd52aa082c98a22cab12b06050d860abedb943182b90e1ec1290241186be1af322be189d6673d67dc3edb9ffb85a4b05f53538e081a59fb3e0a7024e2847c5e9e0d09739e55027403b664ed4fc988e851b30d94d591f583a63aef29244d815373024f5721f1051171ea0523cd2030cd27cc48916ee3584c5f33138f908a1a339c78170efdedd5588fbe8e3ea95c69b00a279b68193a2d15a44e33ef7075fc59e9689ba290d682a1929c8327269c12aa72165fd57cb5e31b6032aa18939b52175e72ed752e05ad2632219f24298fabe2373d99cbc14c1d6bea5bafbc01b66ac6892abac1bb005de7e12d11bc14d9d4d05d452e0b88e69291d8bbfcdaf39f5ceff878fe7d258249c4414ffb5c2349778e0a930f6e16fb4bce5c0502b344165d5632f4395bbce18df84c4110669d153c6f335e97dc77b498930ebbdf7df3943b8577eb1805d27e92d464c2d45e3bc76f22c2aaf710893d6d2da5b019bb647c1d83f44ec922b11c549a8f0e3228b5de4c83ab8bcc116da19d334ca1f70d7bb2e1562045aa99ac893c0771975d9ccd9867ca69d324026be2f77465d1cf5604559e66a68046218c5994aef7466963c50068f4b637f5ff1191dcf255eac6288ee66ffb7becfff5a34ed5d7136ea45b6817219487104a2ecde0b3f423983c1d2232e78b5394dac4964334e9ae24b2be3a0ba9c3e31b16272e029497384c1c3bc8eb761ad4a50b81947228fe23d0b955191692852778dd20c490e288e0261d093d02aab98fea2cb64f4b9b5fdb001931ebf4360cf420643ce29a9ba1b98b24752e202c015e2eca66e36c8e4c32edb82207d8e9eba4115641d0542b41e6d2ac305aaab8f9616b6c21257b49f783a99e478f6dd367e9aef54a4dd66c617c06881f009921649332d8161798bcf878cb3b5699bcca5847937cd9014a3bb2367a3a3c5e2f530bd59783bb1f809d3f43161d455412926756dc6e5343ae3a142c984e1a937b0858decc573c406e726a2f707ec19d3a26bbccab7f93e8bd73ae69e6d9d6a46ac8eeb0ef58e1a6a9c2cad97aaf569b5e491dce4d71544fb303c6622dce29481b8e4788352d181b1c95f1d4f1cd178f7a6f4cbb9eb58a32552b4991b99fe84f77e781f1d9e1c889dae79232063b7f0dca7824dbaa5c51b3de074eedf7296d53d7448a662782df3f7410dfa8d4ad2f527684e7fbf7478dc69b53d298e61b5aee670ca1b41da10f0554d44ba6ee178321ce528abbca9ad4eb868167bbbecde938b8eec68e63cffca00e6533e341b7138ae774994148a745e6ba94313c844e1d9e69161a5e5655acb8bd1659c1eea8e827e4c30d9a5da67b3ccfcceca235360d8bd341358ae93408c646e016648788013dbac53b322e5fb6d0fe0fd75ade3f9c71f3645526a159ef626aab999b471c7bf7669c2890ce9ef5862cf3b81662a5cdf5e504cc87a128dbaca2ff212ee0816e8d65de3bc0d307d530d2ff26ca76d2cfaaf536fdc96c49e6450fc2717a3d5d1e950fa32205ead6c44af9714cd928fbfb85670a691de584adbff5a9ab7c68b2b03b6ba8b7ed825287c597be68bb8e14f59491aae7b9f855ff90a04d09551eb9e3c5d355175f485b4c1f60693d0115220e14b9ec2aa7ad352f79b3d54bfc9c3822e2a8776034cd63bed2ffd6a93844fdf401d6f7099c6f90f14cac40c17e534a4056f288a979f448f2fc51b7c76d6be77d2a4c9257170270df348f337784ffe89118b90b261788b5915b15019cd66a65964c08db9463bfd0460f20d50de4b1fbed13d7a54aa3dd9c8b5439c07bdbea94645ab9c3b715a1609751063e6d35801bb5f433a39270308be6babc143bb0315c4f94bb3c9674a8a5c8f8178ef547bee8d15daa34fd1a04571df34699a279fe929ec5e2d5428f0b6ce29a5f22620cc7753307');
INSERT INTO dispatch_rule VALUES ('*', '', '*', false, false, false, '');
INSERT INTO dispatch_rule VALUES ('key:ci', '', 'spare', true, false, false, '');
INSERT INTO dispatch_setting VALUES ('log_id', '5EDLKBAVVKSISW6MMOHZOUHOWV');
INSERT INTO dispatch_setting VALUES ('audience', 'sbd');
INSERT INTO dispatch_setting VALUES ('key_check', '61590d449ff0d6611b0a7c342d2a4103f85707462848fad41bb77aee03cf5ea3');
INSERT INTO dispatch_setting VALUES ('packet_policy', '{"schema_version":"0.1","policy_id":"fixture","trusted_verifier_ids":[],"max_cloud_exposure_classification":"summary","require_measured_exposure_for_privacy_claims":false,"trusted_metadata_origins":[],"forbidden_client_metadata_keys":[],"forbidden_side_effect_types":[],"risk_floor_by_effect_type":{}}');
INSERT INTO dispatch_setting VALUES ('verifier_keys', '');
INSERT INTO dispatch_setting VALUES ('revision', 'BVGBXHB6J3CQ3DECZFPM5SHWHJ');
INSERT INTO dispatch_trace VALUES ('trace', 7, 8106112015520);
INSERT INTO mandate_accounts VALUES ('\xded0cd1898fc274bd4085b77d2faf77eb846f0f79d65a62d771ee10443fcdf84', 0, '20');
INSERT INTO mandate_calls VALUES ('\xc6e132e7743f437e4e2523fe0377cabbe67e7696647b750765f6997c88d7dbeb', 1, 2, 'done');
INSERT INTO mandate_links VALUES ('\xded0cd1898fc274bd4085b77d2faf77eb846f0f79d65a62d771ee10443fcdf84', 'eyJhbGciOiJFZERTQSIsImtpZCI6IlVERFJlT1psMWlwWEFmcDl3WXNtMTNzREJNSzVvZy0tUVdkQmp6dWY2bzQiLCJ0eXAiOiJtYW5kYXRlLWxpbmsrand0In0.eyJqdGkiOiIzUVFXWURUVk1BU0U3NjdKSEFGVEoyNFozVSIsImF1ZCI6InNiZCIsImlhdCI6MTc5ODkxMjAxNSwiZXhwIjo4MTA2MTEyMDE1LCJjbmYiOnsiandrIjp7Imt0eSI6Ik9LUCIsImNydiI6IkVkMjU1MTkiLCJ4IjoiLXFHanQ4OGlWTFl4cGlxWDRkamt5U0gzdVRpOGVZUVZKT01xTkMtUV8wdyJ9fSwic3ViIjoia2V5OmNpIiwic2NvcGUiOnsiYWxsb3ciOlt7ImVmZmVjdF90eXBlIjoiZWNobyIsInRvb2wiOiJlY2hvIiwib3BlbiI6dHJ1ZX1dLCJidWRnZXRzIjpbeyJzdW0iOiIvcGF5bG9hZC9uIiwibWF4IjoxMDB9XSwiYXBwcm92YWxzIjpbeyJ1bmxlc3MiOnsiL3BheWxvYWQvbiI6eyJyYW5nZSI6WzEsMzBdfX0sImJ5IjpbInNzaC1lZDI1NTE5IEFBQUFDM056YUMxbFpESTFOVEU1QUFBQUlJcUk0OTEwQ2ZHVi9WTGJMVHk2WFhMS1p3bS9IWlFTRy9OMGlBRzBEMjljIl19XX19.nraG7OgXLsce8L8nJRmKBx0NJdc9CwzyossGvh-ptWDVQu4WJpMrievzsvgiGLZ4_KHu3mD-QsOiHPwoyNO2Cg');
INSERT INTO mandate_receipts VALUES (1, 'eyJhbGciOiJFZERTQSIsImtpZCI6ImR0U1V1ZWFseFEzMm1hVDJrU01TMmhZMEVpM3U2TVY1NGlTVDZ3dkFHaWciLCJ0eXAiOiJtYW5kYXRlLXJlY2VpcHQrand0In0.eyJzZXEiOjEsInRpbWVfbXMiOjE3OTg5MTIwMTU0NzMsImNhbGxfaWQiOiJjNmUxMzJlNzc0M2Y0MzdlNGUyNTIzZmUwMzc3Y2FiYmU2N2U3Njk2NjQ3Yjc1MDc2NWY2OTk3Yzg4ZDdkYmViIiwibGlua3MiOlsiZGVkMGNkMTg5OGZjMjc0YmQ0MDg1Yjc3ZDJmYWY3N2ViODQ2ZjBmNzlkNjVhNjJkNzcxZWUxMDQ0M2ZjZGY4NCJdLCJkZWNpc2lvbiI6ImFsbG93IiwicmVhc29uIjoiYWxsb3dlZCIsImNoYXJnZXMiOlt7ImxpbmsiOjAsImJ1ZGdldCI6MCwiYW1vdW50IjoiMjAiLCJyZWZ1bmRhYmxlIjp0cnVlfV19.4ZCZIDfNoYDFZpxm-htY0jaS-mPHZBWz_JIzOiNzjdEWnxzDgwOQHK-83XBHOUGw7noVmaWUYVK2LeFXE75QCg');
INSERT INTO mandate_receipts VALUES (2, 'eyJhbGciOiJFZERTQSIsImtpZCI6ImR0U1V1ZWFseFEzMm1hVDJrU01TMmhZMEVpM3U2TVY1NGlTVDZ3dkFHaWciLCJ0eXAiOiJtYW5kYXRlLXJlY2VpcHQrand0In0.eyJzZXEiOjIsInByZXYiOiIyZDhkOTU3ZjhiMzQyODdlOGU3NzdiMTM1Y2YwYjY0MGRhNmFjMWI0OGI1ZTYxMmE5YzEwMmNhZTY1N2M2NmQ3IiwidGltZV9tcyI6MTc5ODkxMjAxNTQ4MCwiY2FsbF9pZCI6ImM2ZTEzMmU3NzQzZjQzN2U0ZTI1MjNmZTAzNzdjYWJiZTY3ZTc2OTY2NDdiNzUwNzY1ZjY5OTdjODhkN2RiZWIiLCJsaW5rcyI6WyJkZWQwY2QxODk4ZmMyNzRiZDQwODViNzdkMmZhZjc3ZWI4NDZmMGY3OWQ2NWE2MmQ3NzFlZTEwNDQzZmNkZjg0Il0sImRlY2lzaW9uIjoiYWxsb3ciLCJyZWFzb24iOiJhbGxvd2VkIiwib3V0Y29tZSI6ImRvbmUifQ.RSVmfrHzRK6Ui8Pe7avdt7DeJfKy1mm1oyLrP3Rqqtf4IUqoVpU8QxWrEqAitmkY9E3cfS7pKlPrG9LiiS64CA');
INSERT INTO mandate_receipts VALUES (3, 'eyJhbGciOiJFZERTQSIsImtpZCI6ImR0U1V1ZWFseFEzMm1hVDJrU01TMmhZMEVpM3U2TVY1NGlTVDZ3dkFHaWciLCJ0eXAiOiJtYW5kYXRlLXJlY2VpcHQrand0In0.eyJzZXEiOjMsInByZXYiOiIwMjE4YmU0N2U3MzI5ZmIwMGQzMTdiMDM0Nzk5MDAwMGEyNzIxNjYxNTdmMjFiOGU2Mzg5MzM1OGZlYjljNTcxIiwidGltZV9tcyI6MTc5ODkxMjAxNTQ4NiwiY2FsbF9pZCI6Ijg5NWU2OTIwYWI4NzZmNmE5NWMwOWY2YTIxNTBhNjg2NTZkMGFlYTQ0N2MxYjkwNmU3OTIzMTViMTgyMmFjZTYiLCJsaW5rcyI6WyJkZWQwY2QxODk4ZmMyNzRiZDQwODViNzdkMmZhZjc3ZWI4NDZmMGY3OWQ2NWE2MmQ3NzFlZTEwNDQzZmNkZjg0Il0sImRlY2lzaW9uIjoibmVlZHNfYXBwcm92YWwiLCJyZWFzb24iOiJhcHByb3ZhbF9yZXF1aXJlZCJ9.Qoaem1X2Ld-jFKqfIzjMBtsJhadzuW93hkdg5dqG9kcjh_kAG0EHnJ1SsWKkqQIgvBTEplz3IdJaSZwpXdO9DA');
INSERT INTO mandate_receipts VALUES (4, 'eyJhbGciOiJFZERTQSIsImtpZCI6ImR0U1V1ZWFseFEzMm1hVDJrU01TMmhZMEVpM3U2TVY1NGlTVDZ3dkFHaWciLCJ0eXAiOiJtYW5kYXRlLXJlY2VpcHQrand0In0.eyJzZXEiOjQsInByZXYiOiIyMThhNWE5MzgyM2YyNTBkNjM3MTA5MjgwZDZkMjRmN2VhZmFkMTg4ZWM4MWU5MjY2MWFmZTdlMmQ2N2U3ZTk4IiwidGltZV9tcyI6MTc5ODkxMjAxNTUwOCwiY2FsbF9pZCI6IjM0ODU5MjIxZTliODU1ZThkNmFmZmMwMWU4MGJhYWUwYzZlYzRiMWRiNmMyNDM2ZGI2MzA2M2Q2ZTQ2MWNiYWMiLCJsaW5rcyI6WyJkZWQwY2QxODk4ZmMyNzRiZDQwODViNzdkMmZhZjc3ZWI4NDZmMGY3OWQ2NWE2MmQ3NzFlZTEwNDQzZmNkZjg0Il0sImRlY2lzaW9uIjoibmVlZHNfYXBwcm92YWwiLCJyZWFzb24iOiJhcHByb3ZhbF9yZXF1aXJlZCJ9.tck5LEoCqEhlEoltPX1QqNU929gd3WepND9vUDEFS8H_d0G5jVqxg9LUSMbvqt0INSikow6s-dPejC5eLEtICg');
INSERT INTO sovereignty_format VALUES ('dispatch', 1);
INSERT INTO sovereignty_format VALUES ('mandate', 1);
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

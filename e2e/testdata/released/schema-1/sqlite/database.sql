PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE migrations (
		id INTEGER PRIMARY KEY AUTOINCREMENT,
		version_id INTEGER NOT NULL,
		is_applied INTEGER NOT NULL,
		tstamp TIMESTAMP DEFAULT (datetime('now'))
	);
INSERT INTO migrations VALUES(1,0,1,'2027-01-02 15:13:21');
INSERT INTO migrations VALUES(2,1,1,'2027-01-02 15:13:21');
CREATE TABLE fence (
  id            INTEGER PRIMARY KEY,
  oldest_reader INTEGER NOT NULL,
  cluster       TEXT NOT NULL DEFAULT '',
  epoch         INTEGER NOT NULL DEFAULT 0,
  sequence      INTEGER NOT NULL DEFAULT 0,
  next_job_key  INTEGER NOT NULL DEFAULT 0,
  next_job_id   INTEGER NOT NULL DEFAULT 0,
  next_blob_key INTEGER NOT NULL DEFAULT 0,
  holder        TEXT NOT NULL DEFAULT '',
  lease_until   INTEGER NOT NULL DEFAULT 0
);
INSERT INTO fence VALUES(1,1,'R2ZQTL7KXFYMKPNJITS57XMBKN',1,28,13,13,6,'host:/state',3000);
CREATE TABLE jobs (
  job_key INTEGER PRIMARY KEY,
  job     BLOB NOT NULL,
  spec    BLOB NOT NULL
);
INSERT INTO jobs VALUES(5,CAST('{"key":5,"id":5,"spec":null,"hold":1,"submit":1798902804,"retry_key":{"h":8296728545047584901,"l":7986033831596371071}}' AS BLOB),CAST('{"user":{"name":"root","uid":0,"group":"root","gid":0},"name":"held","partitions":"batch","account":"root","qos":"normal","shape":{"memory_per_node":300},"time_limit":"unlimited","nice":5,"launch":{"script":{"key":4,"digest":{"h":17517932945247029819,"l":8371943621871949411}},"environment":{"key":2,"digest":{"h":4746807771704853963,"l":14702451259026640136}},"work_dir":"/","submit_dir":"/","submit_host":"host","submit_line":"sbatch --parsable --propagate=NONE -o /dev/null --export=GREETING=hello -J held --hold --mem=300 --nice=5 --wrap test \"$GREETING\" = hello \u0026\u0026 exit 42","stdout":"/dev/null","umask":18,"login_env":true}}' AS BLOB));
INSERT INTO jobs VALUES(6,CAST('{"key":6,"id":6,"spec":null,"submit":1798902804,"retry_key":{"h":7638396472897755007,"l":7714433435404499397},"dependency":{"conditions":[{"kind":"afternotok","job":5}]}}' AS BLOB),CAST('{"user":{"name":"root","uid":0,"group":"root","gid":0},"name":"follows","partitions":"batch","account":"root","qos":"normal","shape":{"memory_per_cpu":100,"default_memory":true},"time_limit":"unlimited","launch":{"script":{"key":3,"digest":{"h":3472149969173801927,"l":11244311539429599218}},"environment":{"key":2,"digest":{"h":4746807771704853963,"l":14702451259026640136}},"work_dir":"/","submit_dir":"/","submit_host":"host","submit_line":"sbatch --parsable --propagate=NONE -o /dev/null --export=GREETING=hello -J follows -d afternotok:5 --wrap true","stdout":"/dev/null","umask":18,"login_env":true,"hints":"SLURM_JOB_DEPENDENCY=afternotok:5\u0000SLURM_JOB_DEPENDENCY=afternotok:5\u0000"}}' AS BLOB));
INSERT INTO jobs VALUES(7,CAST('{"key":7,"id":7,"spec":null,"hold":1,"submit":1798902804,"retry_key":{"h":6299007038166930642,"l":1147258184741751500},"array":{"id":7,"order":7,"tasks":"1,3,5,7,9","throttle":2,"min":1,"max":9,"step":2,"count":5}}' AS BLOB),CAST('{"user":{"name":"root","uid":0,"group":"root","gid":0},"name":"array","partitions":"batch","account":"root","qos":"normal","shape":{"memory_per_cpu":100,"default_memory":true},"time_limit":"unlimited","launch":{"script":{"key":3,"digest":{"h":3472149969173801927,"l":11244311539429599218}},"environment":{"key":2,"digest":{"h":4746807771704853963,"l":14702451259026640136}},"work_dir":"/","submit_dir":"/","submit_host":"host","submit_line":"sbatch --parsable --propagate=NONE -o /dev/null --export=GREETING=hello -J array --hold -a 1-9:2%2 --wrap true","stdout":"/dev/null","umask":18,"login_env":true}}' AS BLOB));
INSERT INTO jobs VALUES(8,CAST('{"key":8,"id":8,"spec":null,"hold":1,"submit":1798902804,"retry_key":{"h":7567074961081980421,"l":5351038904294723641},"component":{"leader":8,"size":2}}' AS BLOB),CAST('{"user":{"name":"root","uid":0,"group":"root","gid":0},"name":"parts","partitions":"batch","account":"root","qos":"normal","shape":{"tasks":1,"memory_per_cpu":100,"default_memory":true},"time_limit":"unlimited","launch":{"script":{"key":3,"digest":{"h":3472149969173801927,"l":11244311539429599218}},"environment":{"key":2,"digest":{"h":4746807771704853963,"l":14702451259026640136}},"work_dir":"/","submit_dir":"/","submit_host":"host","submit_line":"sbatch --parsable --propagate=NONE -o /dev/null --export=GREETING=hello -J parts --hold -n1 --wrap true : -n2","stdout":"/dev/null","umask":18,"login_env":true}}' AS BLOB));
INSERT INTO jobs VALUES(9,CAST('{"key":9,"id":9,"spec":null,"hold":1,"submit":1798902804,"component":{"leader":8,"offset":1,"size":2}}' AS BLOB),CAST('{"user":{"name":"root","uid":0,"group":"root","gid":0},"name":"parts","partitions":"batch","account":"root","qos":"normal","shape":{"tasks":2,"memory_per_cpu":100,"default_memory":true},"time_limit":"unlimited","launch":{"environment":{"key":2,"digest":{"h":4746807771704853963,"l":14702451259026640136}},"work_dir":"/","submit_dir":"/","submit_host":"host","submit_line":"sbatch --parsable --propagate=NONE -o /dev/null --export=GREETING=hello -J parts --hold -n1 --wrap true : -n2","stdout":"/dev/null","umask":18}}' AS BLOB));
INSERT INTO jobs VALUES(10,CAST('{"key":10,"id":10,"spec":null,"submit":1798902804,"begin":4039372800,"eligible":4039372800,"retry_key":{"h":9063304290494885311,"l":14126849142703704010}}' AS BLOB),CAST('{"user":{"name":"root","uid":0,"group":"root","gid":0},"name":"later","partitions":"batch","account":"root","qos":"normal","licenses":"ansys:2","shape":{"memory_per_cpu":100,"default_memory":true,"constraint":"fast"},"time_limit":"unlimited","launch":{"script":{"key":3,"digest":{"h":3472149969173801927,"l":11244311539429599218}},"environment":{"key":2,"digest":{"h":4746807771704853963,"l":14702451259026640136}},"work_dir":"/","submit_dir":"/","submit_host":"host","submit_line":"sbatch --parsable --propagate=NONE -o /dev/null --export=GREETING=hello -J later --begin=2098-01-01 -L ansys:2 -C fast --wrap true","stdout":"/dev/null","umask":18,"login_env":true}}' AS BLOB));
INSERT INTO jobs VALUES(11,CAST('{"key":11,"id":11,"spec":null,"state":1,"submit":1798902804,"eligible":1798902804,"retry_key":{"h":3478389716959849302,"l":11399721501159504935},"run":{"partition":"batch","start":1798902804,"time_limit":"unlimited","over_time":0,"priority":1,"billing":1,"shares":[{"node":"n1","incarnation":"@BOOT@-TWDOCZP4WE","tasks":1,"cpus":1,"threads":"0","memory":100}],"busy":"0"}}' AS BLOB),CAST('{"kind":1,"user":{"name":"root","uid":0,"group":"root","gid":0},"name":"allocation","partitions":"batch","account":"root","qos":"normal","shape":{"memory_per_cpu":100,"default_memory":true,"required_nodes":"n1"},"time_limit":"unlimited","launch":{"work_dir":"/","submit_dir":"/","submit_host":"host","submit_line":"salloc -Q -J allocation --no-shell -w n1","umask":18}}' AS BLOB));
INSERT INTO jobs VALUES(12,CAST('{"key":12,"id":12,"spec":null,"state":1,"submit":1798902804,"eligible":1798902804,"retry_key":{"h":4922295419147843328,"l":7138908421547072397},"run":{"partition":"batch","start":1798902804,"time_limit":"unlimited","over_time":0,"priority":1,"billing":1,"shares":[{"node":"n1","incarnation":"@BOOT@-TWDOCZP4WE","tasks":1,"cpus":1,"threads":"1","memory":100}],"busy":"0"}}' AS BLOB),CAST('{"user":{"name":"root","uid":0,"group":"root","gid":0},"name":"unreported","partitions":"batch","account":"root","qos":"normal","shape":{"memory_per_cpu":100,"default_memory":true},"time_limit":"unlimited","launch":{"script":{"key":5,"digest":{"h":157249933338077757,"l":121258818293094986}},"environment":{"key":2,"digest":{"h":4746807771704853963,"l":14702451259026640136}},"work_dir":"/","submit_dir":"/","submit_host":"host","submit_line":"sbatch --parsable --propagate=NONE -o /dev/null --export=GREETING=hello -J unreported --wrap sleep 4; exit 7","stdout":"/dev/null","umask":18,"login_env":true}}' AS BLOB));
CREATE TABLE history (
  job_id          INTEGER NOT NULL,
  job_key         INTEGER NOT NULL,
  attempt         INTEGER NOT NULL,
  group_id        INTEGER NOT NULL,
  uid             INTEGER NOT NULL,
  user_name       BLOB NOT NULL,
  account         BLOB NOT NULL,
  submit_time     INTEGER NOT NULL,
  end_time        INTEGER NOT NULL,
  script_key      INTEGER NOT NULL,
  environment_key INTEGER NOT NULL,
  job             BLOB NOT NULL,
  spec            BLOB NOT NULL,
  PRIMARY KEY (job_id, job_key, attempt)
);
INSERT INTO history VALUES(1,1,0,1,0,CAST('root' AS BLOB),CAST('physics' AS BLOB),1798902802,1798902803,1,2,CAST('{"key":1,"id":1,"spec":null,"state":5,"submit":1798902802,"eligible":1798902802,"retry_key":{"h":2043818588721092523,"l":6974595738818019703},"run":{"partition":"batch","start":1798902802,"time_limit":300,"over_time":0,"priority":1,"billing":2,"shares":[{"node":"n1","incarnation":"@BOOT@-TWDOCZP4WE","tasks":2,"cpus":2,"threads":"0-1","memory":200}],"next_step":1},"outcome":{"end":1798902803,"exit":{"code":3},"reason":"NonZeroExitCode","usage":{"user_us":64416,"system_us":21016,"max_rss":10575872,"read":20480,"written":28672}}}' AS BLOB),CAST('{"user":{"name":"root","uid":0,"group":"root","gid":0},"name":"steps","partitions":"batch","account":"physics","qos":"high","shape":{"tasks":2,"memory_per_cpu":100,"default_memory":true},"time_limit":300,"comment":"note","launch":{"script":{"key":1,"digest":{"h":8515140885303624619,"l":1183588322619515826}},"environment":{"key":2,"digest":{"h":4746807771704853963,"l":14702451259026640136}},"work_dir":"/","submit_dir":"/","submit_host":"host","submit_line":"sbatch --parsable --propagate=NONE -o /dev/null --export=GREETING=hello -J steps -A physics -q high -t 5 -n2 --comment=note --wrap srun sleep 1; exit 3","stdout":"/dev/null","umask":18,"login_env":true}}' AS BLOB));
INSERT INTO history VALUES(3,3,0,2,0,CAST('root' AS BLOB),CAST('root' AS BLOB),1798902803,1798902804,3,2,CAST('{"key":3,"id":3,"spec":null,"state":3,"submit":1798902803,"eligible":1798902803,"array":{"id":2,"order":2,"index":1,"min":1,"max":2,"step":1,"count":2},"run":{"partition":"batch","start":1798902803,"time_limit":"unlimited","over_time":0,"priority":1,"billing":1,"shares":[{"node":"n1","incarnation":"@BOOT@-TWDOCZP4WE","tasks":1,"cpus":1,"threads":"0","memory":100}]},"outcome":{"end":1798902804,"exit":{},"usage":{"user_us":61317,"system_us":18072,"max_rss":8937472,"written":8192}}}' AS BLOB),CAST('{"user":{"name":"root","uid":0,"group":"root","gid":0},"name":"sweep","partitions":"batch","account":"root","qos":"normal","shape":{"memory_per_cpu":100,"default_memory":true},"time_limit":"unlimited","launch":{"script":{"key":3,"digest":{"h":3472149969173801927,"l":11244311539429599218}},"environment":{"key":2,"digest":{"h":4746807771704853963,"l":14702451259026640136}},"work_dir":"/","submit_dir":"/","submit_host":"host","submit_line":"sbatch --parsable --propagate=NONE -o /dev/null --export=GREETING=hello -J sweep -a 1-2 --wrap true","stdout":"/dev/null","umask":18,"login_env":true}}' AS BLOB));
INSERT INTO history VALUES(2,2,0,2,0,CAST('root' AS BLOB),CAST('root' AS BLOB),1798902803,1798902804,3,2,CAST('{"key":2,"id":2,"spec":null,"state":3,"submit":1798902803,"eligible":1798902803,"retry_key":{"h":12411970135051995876,"l":7169753537869127979},"array":{"id":2,"order":2,"index":2,"min":1,"max":2,"step":1,"count":2},"run":{"partition":"batch","start":1798902803,"time_limit":"unlimited","over_time":0,"priority":1,"billing":1,"shares":[{"node":"n1","incarnation":"@BOOT@-TWDOCZP4WE","tasks":1,"cpus":1,"threads":"1","memory":100}]},"outcome":{"end":1798902804,"exit":{},"usage":{"user_us":70328,"system_us":12818,"max_rss":9916416,"written":8192}}}' AS BLOB),CAST('{"user":{"name":"root","uid":0,"group":"root","gid":0},"name":"sweep","partitions":"batch","account":"root","qos":"normal","shape":{"memory_per_cpu":100,"default_memory":true},"time_limit":"unlimited","launch":{"script":{"key":3,"digest":{"h":3472149969173801927,"l":11244311539429599218}},"environment":{"key":2,"digest":{"h":4746807771704853963,"l":14702451259026640136}},"work_dir":"/","submit_dir":"/","submit_host":"host","submit_line":"sbatch --parsable --propagate=NONE -o /dev/null --export=GREETING=hello -J sweep -a 1-2 --wrap true","stdout":"/dev/null","umask":18,"login_env":true}}' AS BLOB));
INSERT INTO history VALUES(4,4,0,4,0,CAST('root' AS BLOB),CAST('root' AS BLOB),1798902804,1798902804,3,2,CAST('{"key":4,"id":4,"spec":null,"state":4,"hold":1,"submit":1798902804,"retry_key":{"h":9021750222290038140,"l":1202190074464939564},"outcome":{"end":1798902804,"by":{"name":"root","uid":0,"group":"root","gid":0}}}' AS BLOB),CAST('{"user":{"name":"root","uid":0,"group":"root","gid":0},"name":"dropped","partitions":"batch","account":"root","qos":"normal","shape":{"memory_per_cpu":100,"default_memory":true},"time_limit":"unlimited","launch":{"script":{"key":3,"digest":{"h":3472149969173801927,"l":11244311539429599218}},"environment":{"key":2,"digest":{"h":4746807771704853963,"l":14702451259026640136}},"work_dir":"/","submit_dir":"/","submit_host":"host","submit_line":"sbatch --parsable --propagate=NONE -o /dev/null --export=GREETING=hello -J dropped --hold --wrap true","stdout":"/dev/null","umask":18,"login_env":true}}' AS BLOB));
CREATE TABLE steps (
  job_key INTEGER NOT NULL,
  attempt INTEGER NOT NULL,
  step_id INTEGER NOT NULL,
  step    BLOB NOT NULL,
  PRIMARY KEY (job_key, attempt, step_id)
) WITHOUT ROWID;
INSERT INTO steps VALUES(1,0,0,CAST('{"job":1,"id":0,"name":"sleep","state":3,"start":1798902802,"shares":[{"node":"n1","tasks":2,"cpus":2,"threads":"0-1","memory":200}],"outcome":{"end":1798902803,"exit":{},"usage":{"system_us":5139,"max_rss":9392128}}}' AS BLOB));
CREATE TABLE blobs (
  blob_key INTEGER PRIMARY KEY,
  content  BLOB NOT NULL
);
INSERT INTO blobs VALUES(1,X'23212f62696e2f73680a2320546869732073637269707420776173206372656174656420627920736261746368202d2d777261702e0a0a7372756e20736c65657020313b206578697420330a');
INSERT INTO blobs VALUES(2,X'4752454554494e473d68656c6c6f00534c55524d5f4558504f52545f454e563d4752454554494e473d68656c6c6f00534c554943455f4c494d4954533d61736b656400');
INSERT INTO blobs VALUES(3,X'23212f62696e2f73680a2320546869732073637269707420776173206372656174656420627920736261746368202d2d777261702e0a0a747275650a');
INSERT INTO blobs VALUES(4,X'23212f62696e2f73680a2320546869732073637269707420776173206372656174656420627920736261746368202d2d777261702e0a0a746573742022244752454554494e4722203d2068656c6c6f20262620657869742034320a');
INSERT INTO blobs VALUES(5,X'23212f62696e2f73680a2320546869732073637269707420776173206372656174656420627920736261746368202d2d777261702e0a0a736c65657020343b206578697420370a');
CREATE TABLE records (
  digest BLOB PRIMARY KEY,
  kind   BLOB NOT NULL,
  name   BLOB NOT NULL,
  body   BLOB NOT NULL
) WITHOUT ROWID;
INSERT INTO records VALUES(X'029b2f1ae5d5e23c2c1a37bdba27d78f',CAST('meter' AS BLOB),CAST('d484c4c6a8b402aef95f3ab3e9d4d111' AS BLOB),CAST('{"holder":"proot\u0000root\u0000batch\u0000normal","at":1798902804,"seconds":{"billing":2,"cpu":2,"mem":200,"node":2,"wall":2}}' AS BLOB));
INSERT INTO records VALUES(X'12fbbe641ca06d91c6e2f99882b371b8',CAST('user' AS BLOB),CAST('root' AS BLOB),CAST('{"name":"root","default_account":"root","role":2}' AS BLOB));
INSERT INTO records VALUES(X'133687417b9b8609509ac9127a9091cd',CAST('transaction' AS BLOB),CAST('000000000003' AS BLOB),CAST('{"time":1798902801,"actor":"root","action":"add","entity":"user","name":"root","key":{"cluster":"","account":"","user":"root"},"info":"default_account=\"root\" name=\"root\" role=2"}' AS BLOB));
INSERT INTO records VALUES(X'14be02aea033f9e752070d64e77e4d53',CAST('association' AS BLOB),CAST('1' AS BLOB),CAST('{"cluster":"test","account":"root","id":1,"shares":1,"qos":["normal"]}' AS BLOB));
INSERT INTO records VALUES(X'16495c8ef8257ae34386a1bc79bd42c6',CAST('transaction' AS BLOB),CAST('000000000006' AS BLOB),CAST('{"time":1798902801,"actor":"root","action":"add","entity":"association","key":{"cluster":"test","account":"root","user":"root"},"info":"account=\"root\" cluster=\"test\" id=2 shares=1 user=\"root\""}' AS BLOB));
INSERT INTO records VALUES(X'20a4479c1273ee4ef032a865c40235b3',CAST('user' AS BLOB),CAST('ada' AS BLOB),CAST('{"name":"ada","default_account":"physics","role":1}' AS BLOB));
INSERT INTO records VALUES(X'2b12e89d1ec04eae583183b7cd39fb46',CAST('meter' AS BLOB),CAST('983ec100a6295835ab0f722961214314' AS BLOB),CAST('{"holder":"qnormal","at":1798902804,"seconds":{"billing":2,"cpu":2,"mem":200,"node":2,"wall":2}}' AS BLOB));
INSERT INTO records VALUES(X'30ed7de1191dd27da82a64630b1135ed',CAST('token' AS BLOB),CAST('leuuifvi5juogl3v' AS BLOB),CAST('{"id":"leuuifvi5juogl3v","user":"root","note":"REST_TOKEN","by":"(sluiced)","created":1798902801}' AS BLOB));
INSERT INTO records VALUES(X'357db5982004fcea79ec334cebef865e',CAST('association' AS BLOB),CAST('4' AS BLOB),CAST('{"cluster":"test","account":"physics","user":"ada","id":4,"shares":1,"limits":{"MaxJobs":3}}' AS BLOB));
INSERT INTO records VALUES(X'389bfc9295137a626ae41767b76dccfe',CAST('transaction' AS BLOB),CAST('000000000010' AS BLOB),CAST('{"time":1798902801,"actor":"root","action":"modify","entity":"account","name":"physics","key":{"cluster":"","account":"physics"},"info":"description=\"research\""}' AS BLOB));
INSERT INTO records VALUES(X'4719767bf8d8f2cad6a0cb2f9465f08e',CAST('account-serials' AS BLOB),CAST('account-serials' AS BLOB),CAST('{"association":5,"qos":2,"transaction":14}' AS BLOB));
INSERT INTO records VALUES(X'490246041d6c801b94828ea098e7f278',CAST('transaction' AS BLOB),CAST('000000000007' AS BLOB),CAST('{"time":1798902801,"actor":"root","action":"add","entity":"qos","name":"high","info":"description=\"high\" flags=[\"DenyOnLimit\"] id=2 limits={\"MaxTRESPerUser.cpu\":64,\"MaxWallDurationPerJob\":120} name=\"high\" priority=9 usage_factor=1"}' AS BLOB));
INSERT INTO records VALUES(X'56dd55ca9643319dc5ed42612e937f74',CAST('meter' AS BLOB),CAST('0c24bb46a9cf846fd7f7c212c80201b7' AS BLOB),CAST('{"holder":"qhigh","at":1798902803,"seconds":{"billing":2,"cpu":2,"mem":200,"node":1,"wall":1}}' AS BLOB));
INSERT INTO records VALUES(X'618b231728d0b6d327ef3535ea8d14ee',CAST('qos' AS BLOB),CAST('normal' AS BLOB),CAST('{"name":"normal","id":1,"description":"Normal QOS default","usage_factor":1}' AS BLOB));
INSERT INTO records VALUES(X'69d7a51bbb11e1261cf2bf3697912db5',CAST('qos' AS BLOB),CAST('high' AS BLOB),CAST('{"name":"high","id":2,"description":"high","priority":9,"flags":["DenyOnLimit"],"usage_factor":1,"limits":{"MaxTRESPerUser.cpu":64,"MaxWallDurationPerJob":120}}' AS BLOB));
INSERT INTO records VALUES(X'7e2a1cf72caabce58169364d6c0bd0b9',CAST('association' AS BLOB),CAST('3' AS BLOB),CAST('{"cluster":"test","account":"physics","id":3,"parent":"root","shares":30,"qos":["+high"],"limits":{"GrpTRES.mem":8192}}' AS BLOB));
INSERT INTO records VALUES(X'8818719cbda2f3c4f85f28de67f27d96',CAST('transaction' AS BLOB),CAST('000000000008' AS BLOB),CAST('{"time":1798902801,"actor":"root","action":"add","entity":"account","name":"physics","key":{"cluster":"","account":"physics"},"info":"description=\"physics\" name=\"physics\" organization=\"physics\""}' AS BLOB));
INSERT INTO records VALUES(X'9233b24849b11160a9db577d077a430f',CAST('transaction' AS BLOB),CAST('000000000002' AS BLOB),CAST('{"time":1798902801,"actor":"root","action":"add","entity":"account","name":"root","key":{"cluster":"","account":"root"},"info":"description=\"default root account\" name=\"root\" organization=\"root\""}' AS BLOB));
INSERT INTO records VALUES(X'986e2f735a8b104ac5f5b9b9a6c1d634',CAST('transaction' AS BLOB),CAST('000000000009' AS BLOB),CAST('{"time":1798902801,"actor":"root","action":"add","entity":"association","key":{"cluster":"test","account":"physics"},"info":"account=\"physics\" cluster=\"test\" id=3 limits={\"GrpTRES.mem\":8192} parent=\"root\" qos=[\"+high\"] shares=30"}' AS BLOB));
INSERT INTO records VALUES(X'9ab2d37f76abe1deb6ef4adc47c61bb4',CAST('transaction' AS BLOB),CAST('000000000004' AS BLOB),CAST('{"time":1798902801,"actor":"root","action":"add","entity":"cluster","name":"test","key":{"cluster":"test","account":""}}' AS BLOB));
INSERT INTO records VALUES(X'9f4143c5bf38a758a312b360b7e1b36a',CAST('association' AS BLOB),CAST('5' AS BLOB),CAST('{"cluster":"test","account":"physics","user":"root","id":5,"shares":1}' AS BLOB));
INSERT INTO records VALUES(X'b1dc38221fafc8e110eddf863d62c0dc',CAST('transaction' AS BLOB),CAST('000000000013' AS BLOB),CAST('{"time":1798902801,"actor":"root","action":"modify","entity":"user","name":"ada","key":{"cluster":"","account":"","user":"ada"},"info":"role=1"}' AS BLOB));
INSERT INTO records VALUES(X'b2efcc21bfd5f122dc70b5506abbea8e',CAST('reservation' AS BLOB),CAST('class' AS BLOB),CAST('{"name":"class","start":4070908800,"seconds":3600,"repeat":"WEEKLY","nodes":["n2"],"users":["root"],"flags":["SPEC_NODES"]}' AS BLOB));
INSERT INTO records VALUES(X'b51d66c42353f375a860f26c18ad3e74',CAST('meter' AS BLOB),CAST('6310244668f2ef0fa117bd0421573911' AS BLOB),CAST('{"holder":"pphysics\u0000root\u0000batch\u0000high","at":1798902803,"seconds":{"billing":2,"cpu":2,"mem":200,"node":1,"wall":1}}' AS BLOB));
INSERT INTO records VALUES(X'bf58832a75ff16758dc07475291a87a3',CAST('transaction' AS BLOB),CAST('000000000011' AS BLOB),CAST('{"time":1798902801,"actor":"root","action":"add","entity":"user","name":"ada","key":{"cluster":"","account":"","user":"ada"},"info":"default_account=\"physics\" name=\"ada\""}' AS BLOB));
INSERT INTO records VALUES(X'c0975b8bfbdee70d22f9fe1bd099ce78',CAST('node' AS BLOB),CAST('n1' AS BLOB),CAST('{"incarnation":"@BOOT@-TWDOCZP4WE","report":{"architecture":"x86_64","os":"Linux","version":"(devel)","address":"/state/steps.sock","boot_time":1798889743,"agent_start":1798902801}}' AS BLOB));
INSERT INTO records VALUES(X'c5505cf271f7ffd50b89a42edc7f033f',CAST('node' AS BLOB),CAST('n2' AS BLOB),CAST('{"incarnation":"@BOOT@-TWDOCZP4WE","report":{"architecture":"x86_64","os":"Linux","version":"(devel)","address":"/state/steps.sock","boot_time":1798889743,"agent_start":1798902801},"drain":true,"reason":"fan","reason_by":"root","reason_time":1798902804,"out_since":1798902804,"cause":1}' AS BLOB));
INSERT INTO records VALUES(X'cbaf0b423297457ad4e6c4f8e543fbcb',CAST('account' AS BLOB),CAST('root' AS BLOB),CAST('{"name":"root","description":"default root account","organization":"root"}' AS BLOB));
INSERT INTO records VALUES(X'daa8650bc3505ca915566423bf858e43',CAST('token' AS BLOB),CAST('soo3x3tl6omgeqao' AS BLOB),CAST('{"id":"soo3x3tl6omgeqao","user":"root","read_only":true,"note":"dashboard","by":"root","created":1798902802}' AS BLOB));
INSERT INTO records VALUES(X'dafc7f46bebbc1c73bf7fc1940a2a5e9',CAST('transaction' AS BLOB),CAST('000000000014' AS BLOB),CAST('{"time":1798902802,"actor":"root","action":"add","entity":"association","key":{"cluster":"test","account":"physics","user":"root"},"info":"account=\"physics\" cluster=\"test\" id=5 shares=1 user=\"root\""}' AS BLOB));
INSERT INTO records VALUES(X'e8f71d9d93211503f599f2be4599be5e',CAST('transaction' AS BLOB),CAST('000000000005' AS BLOB),CAST('{"time":1798902801,"actor":"root","action":"add","entity":"association","key":{"cluster":"test","account":"root"},"info":"account=\"root\" cluster=\"test\" id=1 qos=[\"normal\"] shares=1"}' AS BLOB));
INSERT INTO records VALUES(X'eb4f05075452c85c1d1827a8b1a6aca2',CAST('association' AS BLOB),CAST('2' AS BLOB),CAST('{"cluster":"test","account":"root","user":"root","id":2,"shares":1}' AS BLOB));
INSERT INTO records VALUES(X'f052e73c7bb58a010d653a7fe6e3d799',CAST('transaction' AS BLOB),CAST('000000000012' AS BLOB),CAST('{"time":1798902801,"actor":"root","action":"add","entity":"association","key":{"cluster":"test","account":"physics","user":"ada"},"info":"account=\"physics\" cluster=\"test\" id=4 limits={\"MaxJobs\":3} shares=1 user=\"ada\""}' AS BLOB));
INSERT INTO records VALUES(X'fa417340898ebe1aff33a909fd3d3af9',CAST('transaction' AS BLOB),CAST('000000000001' AS BLOB),CAST('{"time":1798902801,"actor":"root","action":"add","entity":"qos","name":"normal","info":"description=\"Normal QOS default\" id=1 name=\"normal\" usage_factor=1"}' AS BLOB));
INSERT INTO records VALUES(X'fcd294b4a39c5472f24ef3840ed1464d',CAST('account' AS BLOB),CAST('physics' AS BLOB),CAST('{"name":"physics","description":"research","organization":"physics"}' AS BLOB));
CREATE TABLE usage_days (
  day     INTEGER NOT NULL,
  end_day INTEGER NOT NULL,
  digest  INTEGER NOT NULL,
  label   BLOB NOT NULL,
  seconds INTEGER NOT NULL,
  PRIMARY KEY (day, end_day, digest)
) WITHOUT ROWID;
INSERT INTO usage_days VALUES(1798848000,1798848000,-8608236493538732424,CAST('{"account":"root","user":"root","partition":"batch","tres":"node"}' AS BLOB),2);
INSERT INTO usage_days VALUES(1798848000,1798848000,-7374996364189748764,CAST('{"account":"root","user":"root","partition":"batch","tres":"cpu"}' AS BLOB),2);
INSERT INTO usage_days VALUES(1798848000,1798848000,-3069041000678712039,CAST('{"account":"root","user":"root","partition":"batch","tres":"billing"}' AS BLOB),2);
INSERT INTO usage_days VALUES(1798848000,1798848000,-236808731211378151,CAST('{"account":"physics","user":"root","partition":"batch","tres":"billing"}' AS BLOB),2);
INSERT INTO usage_days VALUES(1798848000,1798848000,1482643973473272942,CAST('{"account":"physics","user":"root","partition":"batch","tres":"cpu"}' AS BLOB),2);
INSERT INTO usage_days VALUES(1798848000,1798848000,2119332192933968508,CAST('{"account":"physics","user":"root","partition":"batch","tres":"node"}' AS BLOB),1);
INSERT INTO usage_days VALUES(1798848000,1798848000,2523223244693176769,CAST('{"account":"root","user":"root","partition":"batch","tres":"mem"}' AS BLOB),200);
INSERT INTO usage_days VALUES(1798848000,1798848000,8365092761865819683,CAST('{"account":"physics","user":"root","partition":"batch","tres":"mem"}' AS BLOB),200);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('migrations',2);
CREATE INDEX history_by_group ON history (group_id, job_id);
CREATE INDEX history_by_user ON history (user_name, end_time, submit_time, job_id);
CREATE INDEX history_by_end ON history (end_time, submit_time, job_id);
COMMIT;

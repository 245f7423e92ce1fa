CREATE TABLE `blobs` (
  `blob_key` bigint(20) NOT NULL,
  `content` longblob NOT NULL,
  PRIMARY KEY (`blob_key`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;
INSERT INTO `blobs` VALUES (1,0x23212F62696E2F73680A2320546869732073637269707420776173206372656174656420627920736261746368202D2D777261702E0A0A7372756E20736C65657020313B206578697420330A);
INSERT INTO `blobs` VALUES (2,0x4752454554494E473D68656C6C6F00534C55524D5F4558504F52545F454E563D4752454554494E473D68656C6C6F00534C554943455F4C494D4954533D61736B656400);
INSERT INTO `blobs` VALUES (3,0x23212F62696E2F73680A2320546869732073637269707420776173206372656174656420627920736261746368202D2D777261702E0A0A747275650A);
INSERT INTO `blobs` VALUES (4,0x23212F62696E2F73680A2320546869732073637269707420776173206372656174656420627920736261746368202D2D777261702E0A0A746573742022244752454554494E4722203D2068656C6C6F20262620657869742034320A);
INSERT INTO `blobs` VALUES (5,0x23212F62696E2F73680A2320546869732073637269707420776173206372656174656420627920736261746368202D2D777261702E0A0A736C65657020343B206578697420370A);
CREATE TABLE `fence` (
  `id` int(11) NOT NULL,
  `oldest_reader` bigint(20) NOT NULL,
  `cluster` varbinary(64) NOT NULL DEFAULT '',
  `epoch` bigint(20) NOT NULL DEFAULT 0,
  `sequence` bigint(20) NOT NULL DEFAULT 0,
  `next_job_key` bigint(20) NOT NULL DEFAULT 0,
  `next_job_id` bigint(20) NOT NULL DEFAULT 0,
  `next_blob_key` bigint(20) NOT NULL DEFAULT 0,
  `holder` varbinary(8192) NOT NULL DEFAULT '',
  `lease_until` bigint(20) NOT NULL DEFAULT 0,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;
INSERT INTO `fence` VALUES (1,1,'MSWV635LI4A5MMFIW6XHFLFKHN',1,28,13,13,6,'host:/state',1798902816753);
CREATE TABLE `history` (
  `job_id` bigint(20) NOT NULL,
  `job_key` bigint(20) NOT NULL,
  `attempt` int(11) NOT NULL,
  `group_id` bigint(20) NOT NULL,
  `uid` bigint(20) NOT NULL,
  `user_name` varbinary(255) NOT NULL,
  `account` varbinary(255) NOT NULL,
  `submit_time` bigint(20) NOT NULL,
  `end_time` bigint(20) NOT NULL,
  `script_key` bigint(20) NOT NULL,
  `environment_key` bigint(20) NOT NULL,
  `job` longblob NOT NULL,
  `spec` longblob NOT NULL,
  PRIMARY KEY (`job_id`,`job_key`,`attempt`),
  KEY `history_by_group` (`group_id`),
  KEY `history_by_user` (`user_name`,`end_time`,`submit_time`),
  KEY `history_by_end` (`end_time`,`submit_time`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;
INSERT INTO `history` VALUES (1,1,0,1,0,'root','physics',1798902814,1798902815,1,2,'{"key":1,"id":1,"spec":null,"state":5,"submit":1798902814,"eligible":1798902814,"retry_key":{"h":6048863499855803793,"l":849384440678083566},"run":{"partition":"batch","start":1798902814,"time_limit":300,"over_time":0,"priority":1,"billing":2,"shares":[{"node":"n1","incarnation":"@BOOT@-ZCILGPIGQJ","tasks":2,"cpus":2,"threads":"0-1","memory":200}],"next_step":1},"outcome":{"end":1798902815,"exit":{"code":3},"reason":"NonZeroExitCode","usage":{"user_us":74683,"system_us":6784,"max_rss":10575872,"read":8192,"written":28672}}}','{"user":{"name":"root","uid":0,"group":"root","gid":0},"name":"steps","partitions":"batch","account":"physics","qos":"high","shape":{"tasks":2,"memory_per_cpu":100,"default_memory":true},"time_limit":300,"comment":"note","launch":{"script":{"key":1,"digest":{"h":8515140885303624619,"l":1183588322619515826}},"environment":{"key":2,"digest":{"h":4746807771704853963,"l":14702451259026640136}},"work_dir":"/","submit_dir":"/","submit_host":"host","submit_line":"sbatch --parsable --propagate=NONE -o /dev/null --export=GREETING=hello -J steps -A physics -q high -t 5 -n2 --comment=note --wrap srun sleep 1; exit 3","stdout":"/dev/null","umask":18,"login_env":true}}');
INSERT INTO `history` VALUES (2,2,0,2,0,'root','root',1798902815,1798902815,3,2,'{"key":2,"id":2,"spec":null,"state":3,"submit":1798902815,"eligible":1798902815,"retry_key":{"h":8155869937261128110,"l":13989684626971755612},"array":{"id":2,"order":2,"index":2,"min":1,"max":2,"step":1,"count":2},"run":{"partition":"batch","start":1798902815,"time_limit":"unlimited","over_time":0,"priority":1,"billing":1,"shares":[{"node":"n1","incarnation":"@BOOT@-ZCILGPIGQJ","tasks":1,"cpus":1,"threads":"1","memory":100}]},"outcome":{"end":1798902815,"exit":{},"usage":{"user_us":62557,"system_us":16873,"max_rss":8937472,"written":8192}}}','{"user":{"name":"root","uid":0,"group":"root","gid":0},"name":"sweep","partitions":"batch","account":"root","qos":"normal","shape":{"memory_per_cpu":100,"default_memory":true},"time_limit":"unlimited","launch":{"script":{"key":3,"digest":{"h":3472149969173801927,"l":11244311539429599218}},"environment":{"key":2,"digest":{"h":4746807771704853963,"l":14702451259026640136}},"work_dir":"/","submit_dir":"/","submit_host":"host","submit_line":"sbatch --parsable --propagate=NONE -o /dev/null --export=GREETING=hello -J sweep -a 1-2 --wrap true","stdout":"/dev/null","umask":18,"login_env":true}}');
INSERT INTO `history` VALUES (3,3,0,2,0,'root','root',1798902815,1798902815,3,2,'{"key":3,"id":3,"spec":null,"state":3,"submit":1798902815,"eligible":1798902815,"array":{"id":2,"order":2,"index":1,"min":1,"max":2,"step":1,"count":2},"run":{"partition":"batch","start":1798902815,"time_limit":"unlimited","over_time":0,"priority":1,"billing":1,"shares":[{"node":"n1","incarnation":"@BOOT@-ZCILGPIGQJ","tasks":1,"cpus":1,"threads":"0","memory":100}]},"outcome":{"end":1798902815,"exit":{},"usage":{"user_us":68094,"system_us":15723,"max_rss":9916416,"written":8192}}}','{"user":{"name":"root","uid":0,"group":"root","gid":0},"name":"sweep","partitions":"batch","account":"root","qos":"normal","shape":{"memory_per_cpu":100,"default_memory":true},"time_limit":"unlimited","launch":{"script":{"key":3,"digest":{"h":3472149969173801927,"l":11244311539429599218}},"environment":{"key":2,"digest":{"h":4746807771704853963,"l":14702451259026640136}},"work_dir":"/","submit_dir":"/","submit_host":"host","submit_line":"sbatch --parsable --propagate=NONE -o /dev/null --export=GREETING=hello -J sweep -a 1-2 --wrap true","stdout":"/dev/null","umask":18,"login_env":true}}');
INSERT INTO `history` VALUES (4,4,0,4,0,'root','root',1798902816,1798902816,3,2,'{"key":4,"id":4,"spec":null,"state":4,"hold":1,"submit":1798902816,"retry_key":{"h":15590508653790936589,"l":14379041099627225630},"outcome":{"end":1798902816,"by":{"name":"root","uid":0,"group":"root","gid":0}}}','{"user":{"name":"root","uid":0,"group":"root","gid":0},"name":"dropped","partitions":"batch","account":"root","qos":"normal","shape":{"memory_per_cpu":100,"default_memory":true},"time_limit":"unlimited","launch":{"script":{"key":3,"digest":{"h":3472149969173801927,"l":11244311539429599218}},"environment":{"key":2,"digest":{"h":4746807771704853963,"l":14702451259026640136}},"work_dir":"/","submit_dir":"/","submit_host":"host","submit_line":"sbatch --parsable --propagate=NONE -o /dev/null --export=GREETING=hello -J dropped --hold --wrap true","stdout":"/dev/null","umask":18,"login_env":true}}');
CREATE TABLE `jobs` (
  `job_key` bigint(20) NOT NULL,
  `job` longblob NOT NULL,
  `spec` longblob NOT NULL,
  PRIMARY KEY (`job_key`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;
INSERT INTO `jobs` VALUES (5,'{"key":5,"id":5,"spec":null,"hold":1,"submit":1798902816,"retry_key":{"h":10343106355292963585,"l":8160949687045869890}}','{"user":{"name":"root","uid":0,"group":"root","gid":0},"name":"held","partitions":"batch","account":"root","qos":"normal","shape":{"memory_per_node":300},"time_limit":"unlimited","nice":5,"launch":{"script":{"key":4,"digest":{"h":17517932945247029819,"l":8371943621871949411}},"environment":{"key":2,"digest":{"h":4746807771704853963,"l":14702451259026640136}},"work_dir":"/","submit_dir":"/","submit_host":"host","submit_line":"sbatch --parsable --propagate=NONE -o /dev/null --export=GREETING=hello -J held --hold --mem=300 --nice=5 --wrap test \\"$GREETING\\" = hello \\u0026\\u0026 exit 42","stdout":"/dev/null","umask":18,"login_env":true}}');
INSERT INTO `jobs` VALUES (6,'{"key":6,"id":6,"spec":null,"submit":1798902816,"retry_key":{"h":16226267208059520203,"l":335502527778512546},"dependency":{"conditions":[{"kind":"afternotok","job":5}]}}','{"user":{"name":"root","uid":0,"group":"root","gid":0},"name":"follows","partitions":"batch","account":"root","qos":"normal","shape":{"memory_per_cpu":100,"default_memory":true},"time_limit":"unlimited","launch":{"script":{"key":3,"digest":{"h":3472149969173801927,"l":11244311539429599218}},"environment":{"key":2,"digest":{"h":4746807771704853963,"l":14702451259026640136}},"work_dir":"/","submit_dir":"/","submit_host":"host","submit_line":"sbatch --parsable --propagate=NONE -o /dev/null --export=GREETING=hello -J follows -d afternotok:5 --wrap true","stdout":"/dev/null","umask":18,"login_env":true,"hints":"SLURM_JOB_DEPENDENCY=afternotok:5\\u0000SLURM_JOB_DEPENDENCY=afternotok:5\\u0000"}}');
INSERT INTO `jobs` VALUES (7,'{"key":7,"id":7,"spec":null,"hold":1,"submit":1798902816,"retry_key":{"h":17084839585640756319,"l":11921306888689423370},"array":{"id":7,"order":7,"tasks":"1,3,5,7,9","throttle":2,"min":1,"max":9,"step":2,"count":5}}','{"user":{"name":"root","uid":0,"group":"root","gid":0},"name":"array","partitions":"batch","account":"root","qos":"normal","shape":{"memory_per_cpu":100,"default_memory":true},"time_limit":"unlimited","launch":{"script":{"key":3,"digest":{"h":3472149969173801927,"l":11244311539429599218}},"environment":{"key":2,"digest":{"h":4746807771704853963,"l":14702451259026640136}},"work_dir":"/","submit_dir":"/","submit_host":"host","submit_line":"sbatch --parsable --propagate=NONE -o /dev/null --export=GREETING=hello -J array --hold -a 1-9:2%2 --wrap true","stdout":"/dev/null","umask":18,"login_env":true}}');
INSERT INTO `jobs` VALUES (8,'{"key":8,"id":8,"spec":null,"hold":1,"submit":1798902816,"retry_key":{"h":2261061480697926862,"l":7348694992298536452},"component":{"leader":8,"size":2}}','{"user":{"name":"root","uid":0,"group":"root","gid":0},"name":"parts","partitions":"batch","account":"root","qos":"normal","shape":{"tasks":1,"memory_per_cpu":100,"default_memory":true},"time_limit":"unlimited","launch":{"script":{"key":3,"digest":{"h":3472149969173801927,"l":11244311539429599218}},"environment":{"key":2,"digest":{"h":4746807771704853963,"l":14702451259026640136}},"work_dir":"/","submit_dir":"/","submit_host":"host","submit_line":"sbatch --parsable --propagate=NONE -o /dev/null --export=GREETING=hello -J parts --hold -n1 --wrap true : -n2","stdout":"/dev/null","umask":18,"login_env":true}}');
INSERT INTO `jobs` VALUES (9,'{"key":9,"id":9,"spec":null,"hold":1,"submit":1798902816,"component":{"leader":8,"offset":1,"size":2}}','{"user":{"name":"root","uid":0,"group":"root","gid":0},"name":"parts","partitions":"batch","account":"root","qos":"normal","shape":{"tasks":2,"memory_per_cpu":100,"default_memory":true},"time_limit":"unlimited","launch":{"environment":{"key":2,"digest":{"h":4746807771704853963,"l":14702451259026640136}},"work_dir":"/","submit_dir":"/","submit_host":"host","submit_line":"sbatch --parsable --propagate=NONE -o /dev/null --export=GREETING=hello -J parts --hold -n1 --wrap true : -n2","stdout":"/dev/null","umask":18}}');
INSERT INTO `jobs` VALUES (10,'{"key":10,"id":10,"spec":null,"submit":1798902816,"begin":4039372800,"eligible":4039372800,"retry_key":{"h":4003332332949616899,"l":9040398011567541653}}','{"user":{"name":"root","uid":0,"group":"root","gid":0},"name":"later","partitions":"batch","account":"root","qos":"normal","licenses":"ansys:2","shape":{"memory_per_cpu":100,"default_memory":true,"constraint":"fast"},"time_limit":"unlimited","launch":{"script":{"key":3,"digest":{"h":3472149969173801927,"l":11244311539429599218}},"environment":{"key":2,"digest":{"h":4746807771704853963,"l":14702451259026640136}},"work_dir":"/","submit_dir":"/","submit_host":"host","submit_line":"sbatch --parsable --propagate=NONE -o /dev/null --export=GREETING=hello -J later --begin=2098-01-01 -L ansys:2 -C fast --wrap true","stdout":"/dev/null","umask":18,"login_env":true}}');
INSERT INTO `jobs` VALUES (11,'{"key":11,"id":11,"spec":null,"state":1,"submit":1798902816,"eligible":1798902816,"retry_key":{"h":5393002232149446729,"l":15288912557918915022},"run":{"partition":"batch","start":1798902816,"time_limit":"unlimited","over_time":0,"priority":1,"billing":1,"shares":[{"node":"n1","incarnation":"@BOOT@-ZCILGPIGQJ","tasks":1,"cpus":1,"threads":"0","memory":100}],"busy":"0"}}','{"kind":1,"user":{"name":"root","uid":0,"group":"root","gid":0},"name":"allocation","partitions":"batch","account":"root","qos":"normal","shape":{"memory_per_cpu":100,"default_memory":true,"required_nodes":"n1"},"time_limit":"unlimited","launch":{"work_dir":"/","submit_dir":"/","submit_host":"host","submit_line":"salloc -Q -J allocation --no-shell -w n1","umask":18}}');
INSERT INTO `jobs` VALUES (12,'{"key":12,"id":12,"spec":null,"state":1,"submit":1798902816,"eligible":1798902816,"retry_key":{"h":6731048621771931979,"l":2377133255571422393},"run":{"partition":"batch","start":1798902816,"time_limit":"unlimited","over_time":0,"priority":1,"billing":1,"shares":[{"node":"n1","incarnation":"@BOOT@-ZCILGPIGQJ","tasks":1,"cpus":1,"threads":"1","memory":100}],"busy":"0"}}','{"user":{"name":"root","uid":0,"group":"root","gid":0},"name":"unreported","partitions":"batch","account":"root","qos":"normal","shape":{"memory_per_cpu":100,"default_memory":true},"time_limit":"unlimited","launch":{"script":{"key":5,"digest":{"h":157249933338077757,"l":121258818293094986}},"environment":{"key":2,"digest":{"h":4746807771704853963,"l":14702451259026640136}},"work_dir":"/","submit_dir":"/","submit_host":"host","submit_line":"sbatch --parsable --propagate=NONE -o /dev/null --export=GREETING=hello -J unreported --wrap sleep 4; exit 7","stdout":"/dev/null","umask":18,"login_env":true}}');
CREATE TABLE `migration_lock` (
  `lock_id` bigint(20) NOT NULL,
  `locked` tinyint(1) NOT NULL DEFAULT 0,
  `locked_at` datetime(6) DEFAULT NULL,
  `locked_by` text DEFAULT NULL,
  `lease_expires_at` datetime(6) DEFAULT NULL,
  `updated_at` datetime(6) DEFAULT NULL,
  PRIMARY KEY (`lock_id`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;
INSERT INTO `migration_lock` VALUES (4097083626,0,NULL,NULL,NULL,'2027-01-02 15:13:33.389303');
CREATE TABLE `migrations` (
  `id` bigint(20) unsigned NOT NULL AUTO_INCREMENT,
  `version_id` bigint(20) NOT NULL,
  `is_applied` tinyint(1) NOT NULL,
  `tstamp` datetime DEFAULT current_timestamp(),
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;
INSERT INTO `migrations` VALUES (1,0,1,'2027-01-02 15:13:33');
INSERT INTO `migrations` VALUES (2,1,1,'2027-01-02 15:13:33');
CREATE TABLE `records` (
  `digest` binary(16) NOT NULL,
  `kind` blob NOT NULL,
  `name` longblob NOT NULL,
  `body` longblob NOT NULL,
  PRIMARY KEY (`digest`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;
INSERT INTO `records` VALUES (0x029B2F1AE5D5E23C2C1A37BDBA27D78F,'meter','d484c4c6a8b402aef95f3ab3e9d4d111','{"holder":"proot\\u0000root\\u0000batch\\u0000normal","at":1798902816}');
INSERT INTO `records` VALUES (0x12FBBE641CA06D91C6E2F99882B371B8,'user','root','{"name":"root","default_account":"root","role":2}');
INSERT INTO `records` VALUES (0x133687417B9B8609509AC9127A9091CD,'transaction','000000000003','{"time":1798902813,"actor":"root","action":"add","entity":"user","name":"root","key":{"cluster":"","account":"","user":"root"},"info":"default_account=\\"root\\" name=\\"root\\" role=2"}');
INSERT INTO `records` VALUES (0x14BE02AEA033F9E752070D64E77E4D53,'association','1','{"cluster":"test","account":"root","id":1,"shares":1,"qos":["normal"]}');
INSERT INTO `records` VALUES (0x16495C8EF8257AE34386A1BC79BD42C6,'transaction','000000000006','{"time":1798902813,"actor":"root","action":"add","entity":"association","key":{"cluster":"test","account":"root","user":"root"},"info":"account=\\"root\\" cluster=\\"test\\" id=2 shares=1 user=\\"root\\""}');
INSERT INTO `records` VALUES (0x20A4479C1273EE4EF032A865C40235B3,'user','ada','{"name":"ada","default_account":"physics","role":1}');
INSERT INTO `records` VALUES (0x2B12E89D1EC04EAE583183B7CD39FB46,'meter','983ec100a6295835ab0f722961214314','{"holder":"qnormal","at":1798902816}');
INSERT INTO `records` VALUES (0x357DB5982004FCEA79EC334CEBEF865E,'association','4','{"cluster":"test","account":"physics","user":"ada","id":4,"shares":1,"limits":{"MaxJobs":3}}');
INSERT INTO `records` VALUES (0x389BFC9295137A626AE41767B76DCCFE,'transaction','000000000010','{"time":1798902813,"actor":"root","action":"modify","entity":"account","name":"physics","key":{"cluster":"","account":"physics"},"info":"description=\\"research\\""}');
INSERT INTO `records` VALUES (0x4719767BF8D8F2CAD6A0CB2F9465F08E,'account-serials','account-serials','{"association":5,"qos":2,"transaction":14}');
INSERT INTO `records` VALUES (0x490246041D6C801B94828EA098E7F278,'transaction','000000000007','{"time":1798902813,"actor":"root","action":"add","entity":"qos","name":"high","info":"description=\\"high\\" flags=[\\"DenyOnLimit\\"] id=2 limits={\\"MaxTRESPerUser.cpu\\":64,\\"MaxWallDurationPerJob\\":120} name=\\"high\\" priority=9 usage_factor=1"}');
INSERT INTO `records` VALUES (0x56DD55CA9643319DC5ED42612E937F74,'meter','0c24bb46a9cf846fd7f7c212c80201b7','{"holder":"qhigh","at":1798902815,"seconds":{"billing":2,"cpu":2,"mem":200,"node":1,"wall":1}}');
INSERT INTO `records` VALUES (0x618B231728D0B6D327EF3535EA8D14EE,'qos','normal','{"name":"normal","id":1,"description":"Normal QOS default","usage_factor":1}');
INSERT INTO `records` VALUES (0x69D7A51BBB11E1261CF2BF3697912DB5,'qos','high','{"name":"high","id":2,"description":"high","priority":9,"flags":["DenyOnLimit"],"usage_factor":1,"limits":{"MaxTRESPerUser.cpu":64,"MaxWallDurationPerJob":120}}');
INSERT INTO `records` VALUES (0x7E2A1CF72CAABCE58169364D6C0BD0B9,'association','3','{"cluster":"test","account":"physics","id":3,"parent":"root","shares":30,"qos":["+high"],"limits":{"GrpTRES.mem":8192}}');
INSERT INTO `records` VALUES (0x8818719CBDA2F3C4F85F28DE67F27D96,'transaction','000000000008','{"time":1798902813,"actor":"root","action":"add","entity":"account","name":"physics","key":{"cluster":"","account":"physics"},"info":"description=\\"physics\\" name=\\"physics\\" organization=\\"physics\\""}');
INSERT INTO `records` VALUES (0x9233B24849B11160A9DB577D077A430F,'transaction','000000000002','{"time":1798902813,"actor":"root","action":"add","entity":"account","name":"root","key":{"cluster":"","account":"root"},"info":"description=\\"default root account\\" name=\\"root\\" organization=\\"root\\""}');
INSERT INTO `records` VALUES (0x986E2F735A8B104AC5F5B9B9A6C1D634,'transaction','000000000009','{"time":1798902813,"actor":"root","action":"add","entity":"association","key":{"cluster":"test","account":"physics"},"info":"account=\\"physics\\" cluster=\\"test\\" id=3 limits={\\"GrpTRES.mem\\":8192} parent=\\"root\\" qos=[\\"+high\\"] shares=30"}');
INSERT INTO `records` VALUES (0x9AB2D37F76ABE1DEB6EF4ADC47C61BB4,'transaction','000000000004','{"time":1798902813,"actor":"root","action":"add","entity":"cluster","name":"test","key":{"cluster":"test","account":""}}');
INSERT INTO `records` VALUES (0x9F4143C5BF38A758A312B360B7E1B36A,'association','5','{"cluster":"test","account":"physics","user":"root","id":5,"shares":1}');
INSERT INTO `records` VALUES (0xB1DC38221FAFC8E110EDDF863D62C0DC,'transaction','000000000013','{"time":1798902813,"actor":"root","action":"modify","entity":"user","name":"ada","key":{"cluster":"","account":"","user":"ada"},"info":"role=1"}');
INSERT INTO `records` VALUES (0xB2EFCC21BFD5F122DC70B5506ABBEA8E,'reservation','class','{"name":"class","start":4070908800,"seconds":3600,"repeat":"WEEKLY","nodes":["n2"],"users":["root"],"flags":["SPEC_NODES"]}');
INSERT INTO `records` VALUES (0xB51D66C42353F375A860F26C18AD3E74,'meter','6310244668f2ef0fa117bd0421573911','{"holder":"pphysics\\u0000root\\u0000batch\\u0000high","at":1798902815,"seconds":{"billing":2,"cpu":2,"mem":200,"node":1,"wall":1}}');
INSERT INTO `records` VALUES (0xBF58832A75FF16758DC07475291A87A3,'transaction','000000000011','{"time":1798902813,"actor":"root","action":"add","entity":"user","name":"ada","key":{"cluster":"","account":"","user":"ada"},"info":"default_account=\\"physics\\" name=\\"ada\\""}');
INSERT INTO `records` VALUES (0xC0975B8BFBDEE70D22F9FE1BD099CE78,'node','n1','{"incarnation":"@BOOT@-ZCILGPIGQJ","report":{"architecture":"x86_64","os":"Linux","version":"(devel)","address":"/state/steps.sock","boot_time":1798889743,"agent_start":1798902813}}');
INSERT INTO `records` VALUES (0xC5505CF271F7FFD50B89A42EDC7F033F,'node','n2','{"incarnation":"@BOOT@-ZCILGPIGQJ","report":{"architecture":"x86_64","os":"Linux","version":"(devel)","address":"/state/steps.sock","boot_time":1798889743,"agent_start":1798902813},"drain":true,"reason":"fan","reason_by":"root","reason_time":1798902816,"out_since":1798902816,"cause":1}');
INSERT INTO `records` VALUES (0xCBAF0B423297457AD4E6C4F8E543FBCB,'account','root','{"name":"root","description":"default root account","organization":"root"}');
INSERT INTO `records` VALUES (0xDAFC7F46BEBBC1C73BF7FC1940A2A5E9,'transaction','000000000014','{"time":1798902813,"actor":"root","action":"add","entity":"association","key":{"cluster":"test","account":"physics","user":"root"},"info":"account=\\"physics\\" cluster=\\"test\\" id=5 shares=1 user=\\"root\\""}');
INSERT INTO `records` VALUES (0xDDA778838B554113D498E1C79083D0BD,'token','dejbpcx6xzla6xr7','{"id":"dejbpcx6xzla6xr7","user":"root","read_only":true,"note":"dashboard","by":"root","created":1798902813}');
INSERT INTO `records` VALUES (0xE3911B8FE3F3D5B19A477E051F322DCF,'token','rwkmpx2gom64fbes','{"id":"rwkmpx2gom64fbes","user":"root","note":"REST_TOKEN","by":"(sluiced)","created":1798902813}');
INSERT INTO `records` VALUES (0xE8F71D9D93211503F599F2BE4599BE5E,'transaction','000000000005','{"time":1798902813,"actor":"root","action":"add","entity":"association","key":{"cluster":"test","account":"root"},"info":"account=\\"root\\" cluster=\\"test\\" id=1 qos=[\\"normal\\"] shares=1"}');
INSERT INTO `records` VALUES (0xEB4F05075452C85C1D1827A8B1A6ACA2,'association','2','{"cluster":"test","account":"root","user":"root","id":2,"shares":1}');
INSERT INTO `records` VALUES (0xF052E73C7BB58A010D653A7FE6E3D799,'transaction','000000000012','{"time":1798902813,"actor":"root","action":"add","entity":"association","key":{"cluster":"test","account":"physics","user":"ada"},"info":"account=\\"physics\\" cluster=\\"test\\" id=4 limits={\\"MaxJobs\\":3} shares=1 user=\\"ada\\""}');
INSERT INTO `records` VALUES (0xFA417340898EBE1AFF33A909FD3D3AF9,'transaction','000000000001','{"time":1798902813,"actor":"root","action":"add","entity":"qos","name":"normal","info":"description=\\"Normal QOS default\\" id=1 name=\\"normal\\" usage_factor=1"}');
INSERT INTO `records` VALUES (0xFCD294B4A39C5472F24EF3840ED1464D,'account','physics','{"name":"physics","description":"research","organization":"physics"}');
CREATE TABLE `steps` (
  `job_key` bigint(20) NOT NULL,
  `attempt` int(11) NOT NULL,
  `step_id` int(11) NOT NULL,
  `step` longblob NOT NULL,
  PRIMARY KEY (`job_key`,`attempt`,`step_id`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;
INSERT INTO `steps` VALUES (1,0,0,'{"job":1,"id":0,"name":"sleep","state":3,"start":1798902814,"shares":[{"node":"n1","tasks":2,"cpus":2,"threads":"0-1","memory":200}],"outcome":{"end":1798902815,"exit":{},"usage":{"user_us":3844,"system_us":1275,"max_rss":9392128}}}');
CREATE TABLE `usage_days` (
  `day` bigint(20) NOT NULL,
  `end_day` bigint(20) NOT NULL,
  `digest` bigint(20) NOT NULL,
  `label` mediumblob NOT NULL,
  `seconds` bigint(20) NOT NULL,
  PRIMARY KEY (`day`,`end_day`,`digest`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;
INSERT INTO `usage_days` VALUES (1798848000,1798848000,-236808731211378151,'{"account":"physics","user":"root","partition":"batch","tres":"billing"}',2);
INSERT INTO `usage_days` VALUES (1798848000,1798848000,1482643973473272942,'{"account":"physics","user":"root","partition":"batch","tres":"cpu"}',2);
INSERT INTO `usage_days` VALUES (1798848000,1798848000,2119332192933968508,'{"account":"physics","user":"root","partition":"batch","tres":"node"}',1);
INSERT INTO `usage_days` VALUES (1798848000,1798848000,8365092761865819683,'{"account":"physics","user":"root","partition":"batch","tres":"mem"}',200);

package slurmconf

// otherRows are the cluster's settings that have no field.
func otherRows() []setting {
	return []setting{
		needless("callers are known by the socket's peer credentials or by a token; there is no munge",
			"AuthType AuthInfo AuthAltTypes CredType CryptoType JobCredentialPrivateKey JobCredentialPublicCertificate "+
				"HashPlugin TLSType TLSParameters CertgenType CertgenParameters CertmgrType CertmgrParameters"),
		needless("agents dial the address given by --listen, and srun listens on no port",
			"SlurmctldPort SlurmdPort SchedulerPort SrunPortRange SlurmctldAddr ControlAddr BackupAddr CommunicationParameters "+
				"TreeWidth RoutePlugin MessageTimeout TCPTimeout EioTimeout KeepAliveTime MsgAggregationParams EpilogMsgTime"),
		needless(oneDatabase, "AccountingStorageHost AccountingStorageBackupHost AccountingStoragePort AccountingStorageUser "+
			"AccountingStoragePass AccountingStorageLoc AccountingStorageParameters DefaultStorage* MaxDBDMsgs"),
		needless("state is kept in the folder given by --state", "StateSaveLocation SlurmdSpoolDir"),
		needless(byService, "SlurmctldLogFile SlurmdLogFile SlurmSchedLogFile SlurmSchedLogLevel SlurmctldPidFile SlurmdPidFile "+
			"SlurmctldSyslogDebug SlurmdSyslogDebug SlurmdDebug LogTimeFormat SlurmdUser"),
		needless(noPlugins, "PluginDir LaunchType PrEpPlugins PrEpParameters CoreSpecPlugin "+
			"DataParserParameters MetricsType HttpParserType UrlParserType"),
		needless(eventDriven, "CompleteWait BatchStartTimeout GetEnvTimeout GroupUpdateForce GroupUpdateTime"),
		needless("nodes are not limited in number", "MaxNodeCount"),
		needless(retired, "FastSchedule CacheGroups JobCheckpointDir CheckpointType SchedulerRootFilter SchedulerAuth "+
			"SallocDefaultCommand ExtSensorsFreq ExtSensorsType PowerParameters PowerPlugin Layouts SlurmctldPlugstack"),

		unsupported("read finished jobs with sacct, or from /sluice/v1", "JobComp* AccountingStorageExternalHost"),
		unsupported("jobs inherit the agent's nice value", "PropagatePrioProcess"),
		unsupported("use ConstrainRAMSpace in cgroup.conf", "VSizeFactor MemLimitEnforce JobAcctGatherParams"),
		unsupported("use the node's own monitoring", "AcctGather*"),
		unsupported("Slurm's plugins cannot be loaded", "BurstBufferType CliFilterPlugins CliFilterParameters PlugStackConfig SwitchType "+
			"SwitchParameters PrioritySiteFactorPlugin PrioritySiteFactorParameters PriorityParameters"),
		unsupported("not implemented", "ReconfigFlags ResvProlog ResvEpilog "+
			"FederationParameters SlurmdParameters SlurmctldPrimaryOffProg SlurmctldPrimaryOnProg TopologyParam "+
			"MpiParams X11Parameters InteractiveStepOptions AllowSpecResourcesUsage BcastExclude BcastParameters CpuFreqGovernors "+
			"GpuFreqDef PreemptParameters MaxBatchRequeue PrologTimeout EpilogTimeout MCSParameters"),

		refused("a submit plugin may enforce the site's rules; restate them in a PolicyHook, then remove it", "JobSubmitPlugins"),
		refused("use ExclusiveUser and PrivateData", "MCSPlugin"),
		refused("jobs do not pass through PAM", "UsePAM"),
	}
}

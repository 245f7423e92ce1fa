paths:
  /slurm/v0.0.{version}/conf:
    parameters: [$ref: '#/components/parameters/version']
    get:
      operationId: slurm_get_conf
      summary: Get the settings in force
      x-since: 45
      parameters:
        - {name: update_time, in: query, schema: {type: string}, description: 'Not acted on. The whole list is sent, whenever it last changed.'}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_conf_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurmdb/v0.0.{version}/conf:
    parameters: [$ref: '#/components/parameters/version']
    get:
      operationId: slurmdb_get_conf
      summary: Get the settings of accounting
      x-since: 45
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_slurmdbd_conf_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
components:
  schemas:
    controller:
      description: A host that may lead the cluster.
      type: object
      properties:
        address: {type: string}
        machine: {type: string}
    controllers_array: {type: array, items: {$ref: '#/components/schemas/controller'}}
    job_defaults:
      description: A default for jobs that use GPUs.
      type: object
      properties:
        type: {type: array, items: {type: string, enum: [DefCpuPerGPU, DefMemPerGPU]}}
        value: {type: integer, format: int64}
    job_defaults_list: {type: array, items: {$ref: '#/components/schemas/job_defaults'}}
    openapi_conf_resp:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      properties:
        slurm_conf: {$ref: '#/components/schemas/slurm_conf'}
        slurm_conf_meta: {$ref: '#/components/schemas/slurm_conf_meta'}
    openapi_slurmdbd_conf_resp:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      required: [slurmdbd_conf]
      properties:
        slurmdbd_conf: {$ref: '#/components/schemas/slurmdbd_conf'}
    port_range:
      description: 'Ports, with both ends included.'
      type: object
      properties:
        minimum: {type: integer, format: int32}
        maximum: {type: integer, format: int32}
        set: {type: boolean}
    slurm_conf:
      description: 'The keys of slurm.conf, with words spelt as they are there. Only those that Sluice acts on are present.'
      type: object
      x-sparse: true
      properties:
        AccountingStorageTRES: {$ref: '#/components/schemas/csv_string'}
        AccountingStorageBackupHost: {type: string}
        AccountingStorageEnforce: {type: array, items: {type: string}}
        AccountingStorageExternalHost: {type: string}
        AccountingStorageHost: {type: string}
        AccountingStorageParameters: {$ref: '#/components/schemas/csv_string'}
        AccountingStoragePort: {type: integer, format: int32}
        AccountingStorageType: {type: string}
        AcctGatherEnergyType: {$ref: '#/components/schemas/csv_string'}
        AcctGatherProfileType: {type: string}
        AcctGatherInterconnectType: {type: string}
        AcctGatherFilesystemType: {type: string}
        AcctGatherNodeFreq: {type: integer, format: int32}
        ConfFlags: {type: array, items: {type: string}}
        AuthAltTypes: {$ref: '#/components/schemas/csv_string'}
        AuthInfo: {type: string}
        AuthAltParameters: {type: string}
        AuthType: {type: string}
        BatchStartTimeout: {type: integer, format: int32}
        BurstBufferType: {type: string}
        BcastExclude: {$ref: '#/components/schemas/csv_string'}
        BcastParameters: {$ref: '#/components/schemas/csv_string'}
        CertgenParameters: {$ref: '#/components/schemas/csv_string'}
        CertgenType: {type: string}
        CertmgrParameters: {type: string}
        CertmgrType: {type: string}
        CliFilterParameters: {$ref: '#/components/schemas/csv_string'}
        CliFilterPlugins: {$ref: '#/components/schemas/csv_string'}
        ClusterName: {type: string}
        CommunicationParameters: {$ref: '#/components/schemas/csv_string'}
        CompleteWait: {type: integer, format: int32}
        CommunicationParametersFlags: {type: array, items: {type: string}}
        AccountingStoreFlags: {type: array, items: {type: string}}
        SlurmdParametersFlags: {type: array, items: {type: string}}
        controllers: {$ref: '#/components/schemas/controllers_array'}
        CpuFreqDef: {type: string}
        CpuFreqGovernors: {type: array, items: {type: string}}
        CredType: {type: string}
        DataParserParameters: {type: string}
        DebugFlags: {type: array, items: {type: string}}
        DefMemPerCPU: {$ref: '#/components/schemas/uint64_no_val_struct'}
        DependencyParameters: {$ref: '#/components/schemas/csv_string'}
        EioTimeout: {type: integer, format: int32}
        EnforcePartLimits: {type: array, items: {type: string}}
        Epilog: {$ref: '#/components/schemas/string_array'}
        EpilogMsgTime: {type: integer, format: int32}
        EpilogSlurmctld: {$ref: '#/components/schemas/string_array'}
        EpilogTimeout: {$ref: '#/components/schemas/uint16_no_val_struct'}
        FederationParameters: {$ref: '#/components/schemas/csv_string'}
        FirstJobId: {type: integer, format: int32}
        FairShareDampeningFactor: {type: integer, format: int32}
        GetNameInfoCacheTimeout: {type: integer, format: int32}
        GresTypes: {$ref: '#/components/schemas/csv_string'}
        GroupUpdateTime: {type: integer, format: int32}
        GroupUpdateForce: {type: boolean}
        GpuFreqDef: {type: string}
        HashPlugin: {type: string}
        HealthCheckInterval: {type: integer, format: int32}
        HealthCheckNodeState: {type: array, items: {type: string}}
        HealthCheckProgram: {type: string}
        HealthCheckTimeout: {type: integer, format: int32}
        HttpParserType: {type: string}
        HostUnreachRetryCount: {type: integer, format: int32}
        InactiveLimit: {type: integer, format: int32}
        InteractiveStepOptions: {type: string}
        JobAcctGatherFrequency: {$ref: '#/components/schemas/csv_string'}
        JobAcctGatherType: {type: string}
        JobAcctGatherParams: {$ref: '#/components/schemas/csv_string'}
        JobAcctOomKill: {type: boolean}
        JobCompHost: {type: string}
        JobCompLoc: {type: string}
        JobCompParams: {type: string}
        JobCompPort: {type: integer, format: int32}
        JobCompType: {type: string}
        JobCompUser: {type: string}
        JobDefaults: {$ref: '#/components/schemas/job_defaults_list'}
        JobFileAppend: {type: boolean}
        JobRequeue: {type: boolean}
        JobSubmitPlugins: {$ref: '#/components/schemas/csv_string'}
        KeepaliveInterval: {type: integer, format: int32}
        KeepaliveProbes: {type: integer, format: int32}
        KeepaliveTime: {type: integer, format: int32}
        KillOnBadExit: {type: boolean}
        KillWait: {type: integer, format: int32}
        LaunchParameters: {$ref: '#/components/schemas/csv_string'}
        Licenses: {$ref: '#/components/schemas/csv_string'}
        LicenseParameters: {$ref: '#/components/schemas/csv_string'}
        LogTimeFormat: {type: string}
        MailDomain: {type: string}
        MailProg: {type: string}
        MaxArraySize: {type: integer, format: int32}
        MaxBatchRequeue: {type: integer, format: int32}
        MaxDBDMsgs: {type: integer, format: int32}
        MaxJobCount: {type: integer, format: int32}
        MaxJobId: {type: integer, format: int32}
        MaxMemPerCPU: {$ref: '#/components/schemas/uint64_no_val_struct'}
        MaxNodeCount: {type: integer, format: int32}
        MaxStepCount: {type: integer, format: int32}
        MaxTasksPerNode: {type: integer, format: int32}
        MCSPlugin: {type: string}
        MCSParameters: {$ref: '#/components/schemas/csv_string'}
        MetricsAuthUsers: {$ref: '#/components/schemas/csv_string'}
        MetricsParameters: {$ref: '#/components/schemas/csv_string'}
        MetricsType: {type: string}
        MinJobAge: {type: integer, format: int32}
        MpiDefault: {type: string}
        MpiParams: {$ref: '#/components/schemas/csv_string'}
        MessageTimeout: {type: integer, format: int32}
        NamespaceType: {type: string}
        NodeFeaturesPlugins: {$ref: '#/components/schemas/csv_string'}
        OverTimeLimit: {type: integer, format: int32}
        PluginDir: {type: string}
        PlugStackConfig: {type: string}
        PreemptExemptTime: {$ref: '#/components/schemas/uint32_no_val_struct'}
        PreemptMode: {type: array, items: {type: string}}
        PreemptParameters: {$ref: '#/components/schemas/csv_string'}
        PreemptType: {type: string}
        PrEpParameters: {type: string}
        PrEpPlugins: {$ref: '#/components/schemas/csv_string'}
        PriorityDecayHalfLife: {type: string}
        PriorityCalcPeriod: {type: string}
        PriorityFavorSmall: {type: boolean}
        PriorityFlags: {type: array, items: {type: string}}
        PriorityMaxAge: {type: string}
        PriorityParameters: {type: string}
        PriorityUsageResetPeriod: {type: string}
        PriorityType: {type: string}
        PriorityWeightAge: {type: integer, format: int32}
        PriorityWeightAssoc: {type: integer, format: int32}
        PriorityWeightFairshare: {type: integer, format: int32}
        PriorityWeightJobSize: {type: integer, format: int32}
        PriorityWeightPartition: {type: integer, format: int32}
        PriorityWeightQOS: {type: integer, format: int32}
        PriorityWeightTRES: {type: string}
        PrivateData: {type: array, items: {type: string}}
        ProctrackType: {type: string}
        Prolog: {$ref: '#/components/schemas/string_array'}
        PrologSlurmctld: {$ref: '#/components/schemas/string_array'}
        PrologTimeout: {$ref: '#/components/schemas/uint16_no_val_struct'}
        PropagatePrioProcess: {type: string}
        PrologFlags: {type: array, items: {type: string}}
        PropagateResourceLimits: {$ref: '#/components/schemas/csv_string'}
        PropagateResourceLimitsExcept: {$ref: '#/components/schemas/csv_string'}
        RebootProgram: {type: string}
        ReconfigFlags: {type: array, items: {type: string}}
        RequeueExit: {$ref: '#/components/schemas/csv_string'}
        RequeueExitHold: {$ref: '#/components/schemas/csv_string'}
        ResumeFailProgram: {type: string}
        ResumeProgram: {type: string}
        ResumeRate: {type: integer, format: int32}
        ResumeTimeout: {type: integer, format: int32}
        ResvEpilog: {type: string}
        ResvOverRun: {type: integer, format: int32}
        ResvProlog: {type: string}
        ReturnToService: {type: string}
        SlurmSchedLogFile: {type: string}
        SlurmSchedLogLevel: {type: integer, format: int32}
        SchedulerParameters: {$ref: '#/components/schemas/csv_string'}
        SchedulerTimeSlice: {type: integer, format: int32}
        SchedulerType: {type: string}
        ScronParameters: {$ref: '#/components/schemas/csv_string'}
        SelectType: {type: string}
        SelectTypeParameters: {type: array, items: {type: string}}
        PrioritySiteFactorPlugin: {type: string}
        PrioritySiteFactorParameters: {type: string}
        SlurmUserId: {type: integer, format: int32}
        SlurmUser: {type: string}
        SlurmdUserId: {type: integer, format: int32}
        SlurmdUser: {type: string}
        SlurmctldAddr: {type: string}
        SlurmctldDebug: {type: string}
        SlurmctldHttpAuthParams: {$ref: '#/components/schemas/csv_string'}
        SlurmctldLogFile: {type: string}
        SlurmctldPidFile: {type: string}
        SlurmctldPort: {type: integer, format: int32}
        SlurmctldPortCount: {type: integer, format: int32}
        SlurmctldPrimaryOffProg: {type: string}
        SlurmctldPrimaryOnProg: {type: string}
        SlurmctldSyslogDebug: {type: string}
        SlurmctldTimeout: {type: integer, format: int32}
        SlurmctldParameters: {$ref: '#/components/schemas/csv_string'}
        SlurmdDebug: {type: string}
        SlurmdHttpAuthParams: {$ref: '#/components/schemas/csv_string'}
        SlurmdLogFile: {type: string}
        SlurmdParameters: {$ref: '#/components/schemas/csv_string'}
        SlurmdPidFile: {type: string}
        SlurmdPort: {type: integer, format: int32}
        SlurmdSpoolDir: {type: string}
        SlurmdSyslogDebug: {type: string}
        SlurmdTimeout: {type: integer, format: int32}
        SrunEpilog: {type: string}
        SrunPortRange: {$ref: '#/components/schemas/port_range'}
        SrunProlog: {type: string}
        StateSaveLocation: {type: string}
        SuspendExcNodes: {$ref: '#/components/schemas/csv_string'}
        SuspendExcParts: {$ref: '#/components/schemas/csv_string'}
        SuspendExcStates: {$ref: '#/components/schemas/csv_string'}
        SuspendProgram: {type: string}
        SuspendRate: {type: integer, format: int32}
        SuspendTime: {$ref: '#/components/schemas/uint32_no_val_struct'}
        SuspendTimeout: {type: integer, format: int32}
        SwitchType: {type: string}
        SwitchParameters: {$ref: '#/components/schemas/csv_string'}
        TaskEpilog: {type: string}
        TaskPlugin: {$ref: '#/components/schemas/csv_string'}
        TaskPluginParam: {type: array, items: {type: string}}
        TaskProlog: {type: string}
        TLSParameters: {$ref: '#/components/schemas/csv_string'}
        TLSType: {type: string}
        TCPTimeout: {type: integer, format: int32}
        TmpFS: {type: string}
        TopologyParam: {$ref: '#/components/schemas/csv_string'}
        TopologyPlugin: {type: string}
        TreeWidth: {type: integer, format: int32}
        UnkillableStepProgram: {type: string}
        UnkillableStepTimeout: {type: integer, format: int32}
        UrlParserType: {type: string}
        VSizeFactor: {type: integer, format: int32}
        WaitTime: {type: integer, format: int32}
        X11Parameters: {$ref: '#/components/schemas/csv_string'}
    slurm_conf_meta:
      description: What is known of the controller beside its settings.
      type: object
      properties:
        LastUpdate: {type: integer, format: int64}
        BOOT_TIME: {type: integer, format: int64}
        ClusterId: {$ref: '#/components/schemas/uint16_no_val_struct'}
        HashValue: {type: integer, format: int32}
        NEXT_JOB_ID: {$ref: '#/components/schemas/uint32_no_val_struct'}
        SLURM_CONF: {type: string}
        SLURM_VERSION: {type: string}
    slurmdb_purge_units:
      description: How long records are kept.
      type: object
      properties:
        set: {type: boolean}
        hours: {type: integer, format: int32}
        days: {type: integer, format: int32}
        months: {type: integer, format: int32}
        archive: {type: boolean}
    slurmdbd_conf:
      description: The keys of slurmdbd.conf. Only those that Sluice has are present.
      type: object
      x-sparse: true
      properties:
        ArchiveDir: {type: string}
        ArchiveScript: {type: string}
        CommitDelay: {type: integer, format: int32}
        DbdAddr: {type: string}
        DbdBackupHost: {type: string}
        DbdHost: {type: string}
        DbdPort: {type: integer, format: int32}
        DebugLevel: {type: string}
        DefaultQOS: {type: string}
        Flags: {type: array, items: {type: string}}
        LogFile: {type: string}
        MaxPurgeLimit: {type: integer, format: int32}
        MaxQueryTimeRange: {type: string}
        Parameters: {$ref: '#/components/schemas/csv_string'}
        PersistConnFlags: {type: array, items: {type: string}}
        PidFile: {type: string}
        PurgeEventAfter: {$ref: '#/components/schemas/slurmdb_purge_units'}
        PurgeJobAfter: {$ref: '#/components/schemas/slurmdb_purge_units'}
        PurgeResvAfter: {$ref: '#/components/schemas/slurmdb_purge_units'}
        PurgeStepAfter: {$ref: '#/components/schemas/slurmdb_purge_units'}
        PurgeSuspendAfter: {$ref: '#/components/schemas/slurmdb_purge_units'}
        PurgeTXNAfter: {$ref: '#/components/schemas/slurmdb_purge_units'}
        PurgeUsageAfter: {$ref: '#/components/schemas/slurmdb_purge_units'}
        PurgeJobScriptAfter: {$ref: '#/components/schemas/slurmdb_purge_units'}
        PurgeJobEnvAfter: {$ref: '#/components/schemas/slurmdb_purge_units'}
        StorageLoc: {type: string}
        StoragePassScript: {type: string}
        StorageUser: {type: string}
        DebugLevelSyslog: {type: string}
        TrackWCKey: {type: boolean}
        TrackSlurmctldDown: {type: boolean}

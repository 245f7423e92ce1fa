paths:
  /sluice/v1/jobs/{id}:
    patch:
      operationId: updateJob
      tags: [jobs]
      summary: Change a job
      parameters: [{$ref: '#/components/parameters/JobID'}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/JobUpdate'}}}
      responses:
        '204': {description: The job is changed.}
        default: {$ref: '#/components/responses/Problem'}
    delete:
      operationId: cancelJob
      tags: [jobs]
      summary: Cancel a job
      parameters: [{$ref: '#/components/parameters/JobID'}]
      responses:
        '204': {description: The job is cancelled.}
        default: {$ref: '#/components/responses/Problem'}
  /sluice/v1/jobs/cancel:
    post:
      operationId: cancelJobs
      tags: [jobs]
      summary: Cancel jobs or steps
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/JobSelection'}}}
      responses:
        '200':
          description: How each job fared.
          content: {application/json: {schema: {$ref: '#/components/schemas/JobResults'}}}
        default: {$ref: '#/components/responses/Problem'}
  /sluice/v1/jobs/signal:
    post:
      operationId: signalJobs
      tags: [jobs]
      summary: Send a signal to jobs or steps
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/SignalRequest'}}}
      responses:
        '200':
          description: How each job fared.
          content: {application/json: {schema: {$ref: '#/components/schemas/JobResults'}}}
        default: {$ref: '#/components/responses/Problem'}
  /sluice/v1/jobs/update:
    post:
      operationId: updateJobs
      tags: [jobs]
      summary: Change jobs
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/UpdateRequest'}}}
      responses:
        '200':
          description: How each job fared.
          content: {application/json: {schema: {$ref: '#/components/schemas/JobResults'}}}
        default: {$ref: '#/components/responses/Problem'}
  /sluice/v1/jobs/hold:
    post:
      operationId: holdJobs
      tags: [jobs]
      summary: Keep pending jobs from starting
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/HoldRequest'}}}
      responses:
        '200':
          description: How each job fared.
          content: {application/json: {schema: {$ref: '#/components/schemas/JobResults'}}}
        default: {$ref: '#/components/responses/Problem'}
  /sluice/v1/jobs/release:
    post:
      operationId: releaseJobs
      tags: [jobs]
      summary: Let held jobs start
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/JobSelection'}}}
      responses:
        '200':
          description: How each job fared.
          content: {application/json: {schema: {$ref: '#/components/schemas/JobResults'}}}
        default: {$ref: '#/components/responses/Problem'}
  /sluice/v1/jobs/requeue:
    post:
      operationId: requeueJobs
      tags: [jobs]
      summary: Put jobs back in the queue
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/RequeueRequest'}}}
      responses:
        '200':
          description: How each job fared.
          content: {application/json: {schema: {$ref: '#/components/schemas/JobResults'}}}
        default: {$ref: '#/components/responses/Problem'}
  /sluice/v1/jobs/suspend:
    post:
      operationId: suspendJobs
      tags: [jobs]
      summary: Stop running jobs and free their CPUs
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/JobSelection'}}}
      responses:
        '200':
          description: How each job fared.
          content: {application/json: {schema: {$ref: '#/components/schemas/JobResults'}}}
        default: {$ref: '#/components/responses/Problem'}
  /sluice/v1/jobs/resume:
    post:
      operationId: resumeJobs
      tags: [jobs]
      summary: Let suspended jobs go on
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/JobSelection'}}}
      responses:
        '200':
          description: How each job fared.
          content: {application/json: {schema: {$ref: '#/components/schemas/JobResults'}}}
        default: {$ref: '#/components/responses/Problem'}
  /sluice/v1/jobs/notify:
    post:
      operationId: notifyJobs
      tags: [jobs]
      summary: Write a message to the standard error of running jobs
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/NotifyRequest'}}}
      responses:
        '200':
          description: How each job fared.
          content: {application/json: {schema: {$ref: '#/components/schemas/JobResults'}}}
        default: {$ref: '#/components/responses/Problem'}
  /sluice/v1/jobs/top:
    post:
      operationId: topJobs
      tags: [jobs]
      summary: Move waiting jobs ahead of their owner's others of the same partition, account and QOS
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/JobSelection'}}}
      responses:
        '200':
          description: How each job fared.
          content: {application/json: {schema: {$ref: '#/components/schemas/JobResults'}}}
        default: {$ref: '#/components/responses/Problem'}
components:
  schemas:
    JobFilter:
      description: >-
        Jobs that match every field given, of which there must be at least one. Without ids, jobs that have ended
        and jobs that the caller may not change are passed over.
      type: object
      properties:
        ids: {type: array, items: {type: string}, description: 'Such as 12, 12_3, 12_[1-5] or 12+1; to cancel, signal or change a time limit, also a step such as 12.0.'}
        users: {type: array, items: {type: string}}
        groups: {type: array, items: {type: string}}
        accounts: {type: array, items: {type: string}}
        partitions: {type: array, items: {type: string}}
        qos: {type: array, items: {type: string}}
        names: {type: array, items: {type: string}}
        states: {type: array, items: {type: string}}
        reservations: {type: array, items: {type: string}}
        wckeys: {type: array, items: {type: string}}
        licenses: {type: array, items: {type: string}}
        nodes: {type: string, description: A host list.}
    JobSelection:
      type: object
      required: [jobs]
      properties:
        jobs: {$ref: '#/components/schemas/JobFilter'}
    SignalRequest:
      type: object
      required: [jobs, signal]
      properties:
        jobs: {$ref: '#/components/schemas/JobFilter'}
        signal: {type: string, description: 'A name, with or without SIG, or a number. KILL to a whole job cancels it.'}
        scope: {type: string, enum: [steps, batch, full], x-go-type: string, description: 'Every step but the script (the default), the script''s own process, or everything.'}
    HoldRequest:
      type: object
      required: [jobs]
      properties:
        jobs: {$ref: '#/components/schemas/JobFilter'}
        as_user: {type: boolean, description: An operator's hold that the owner may release.}
    RequeueRequest:
      type: object
      required: [jobs]
      properties:
        jobs: {$ref: '#/components/schemas/JobFilter'}
        hold: {type: boolean}
        special_exit: {type: boolean, description: Hold them and show them as SPECIAL_EXIT.}
    NotifyRequest:
      type: object
      required: [jobs, message]
      properties:
        jobs: {$ref: '#/components/schemas/JobFilter'}
        message: {type: string, description: 'One line of up to 1,024 bytes.'}
    UpdateRequest:
      type: object
      required: [jobs, update]
      properties:
        jobs: {$ref: '#/components/schemas/JobFilter'}
        update: {$ref: '#/components/schemas/JobUpdate'}
    JobUpdate:
      description: What to change. Empty text clears a field.
      type: object
      properties:
        name: {type: string, x-go-type-skip-optional-pointer: false}
        comment: {type: string, x-go-type-skip-optional-pointer: false}
        admin_comment: {type: string, x-go-type-skip-optional-pointer: false}
        extra: {type: string, x-go-type-skip-optional-pointer: false}
        partition: {type: string, x-go-type-skip-optional-pointer: false}
        account: {type: string, x-go-type-skip-optional-pointer: false}
        qos: {type: string, x-go-type-skip-optional-pointer: false}
        reservation: {type: string, x-go-type-skip-optional-pointer: false}
        wckey: {type: string, x-go-type-skip-optional-pointer: false}
        clusters: {type: string, x-go-type-skip-optional-pointer: false, description: The members of the federation that it may run on.}
        cluster_constraint: {type: string, x-go-type-skip-optional-pointer: false}
        remove_sibling: {type: string, description: A member that is to lose its copy.}
        licenses: {type: string, x-go-type-skip-optional-pointer: false}
        dependency: {type: string, x-go-type-skip-optional-pointer: false}
        time_limit: {$ref: '#/components/schemas/Limit'}
        time_limit_change: {type: integer, format: int64, description: 'Minutes to add, or if negative to take away.'}
        end_time: {type: integer, format: int64, description: Sets the time limit of a running job so that it ends then or within a minute after.}
        cpus: {type: integer, format: int32, description: 'The least in all. It is made up with more tasks, or where tasks are given with more CPUs for each.'}
        time_min: {$ref: '#/components/schemas/Limit'}
        begin_time: {type: integer, format: int64, x-go-type-skip-optional-pointer: false}
        deadline: {type: integer, format: int64, x-go-type-skip-optional-pointer: false}
        priority: {allOf: [{$ref: '#/components/schemas/Optional'}], description: Zero holds the job.}
        nice: {type: integer, format: int32, x-go-type-skip-optional-pointer: false}
        requeue: {type: boolean, x-go-type-skip-optional-pointer: false}
        array_throttle: {type: integer, format: int32, x-go-type-skip-optional-pointer: false}
        min_nodes: {type: integer, format: int32, x-go-type-skip-optional-pointer: false}
        max_nodes: {type: integer, format: int32, x-go-type-skip-optional-pointer: false}
        tasks: {type: integer, format: int32, x-go-type-skip-optional-pointer: false}
        tasks_per_node: {type: integer, format: int32, x-go-type-skip-optional-pointer: false}
        cpus_per_task: {type: integer, format: int32, x-go-type-skip-optional-pointer: false}
        min_cpus_per_node: {type: integer, format: int32, x-go-type-skip-optional-pointer: false}
        memory_per_node: {$ref: '#/components/schemas/Optional'}
        memory_per_cpu: {$ref: '#/components/schemas/Optional'}
        tmp_disk: {type: integer, format: int64, x-go-type-skip-optional-pointer: false}
        gres: {type: string, x-go-type-skip-optional-pointer: false, description: 'For each node, as in gpu:2.'}
        gres_per_job: {type: string, x-go-type-skip-optional-pointer: false}
        gres_per_task: {type: string, x-go-type-skip-optional-pointer: false}
        sockets_per_node: {type: integer, format: int32, x-go-type-skip-optional-pointer: false}
        cores_per_socket: {type: integer, format: int32, x-go-type-skip-optional-pointer: false}
        threads_per_core: {type: integer, format: int32, x-go-type-skip-optional-pointer: false}
        constraint: {type: string, x-go-type-skip-optional-pointer: false}
        prefer: {type: string, x-go-type-skip-optional-pointer: false}
        required_nodes: {type: string, x-go-type-skip-optional-pointer: false}
        excluded_nodes: {type: string, x-go-type-skip-optional-pointer: false}
        contiguous: {type: boolean, x-go-type-skip-optional-pointer: false}
        switches: {type: integer, format: int32, x-go-type-skip-optional-pointer: false}
        switch_wait: {allOf: [{$ref: '#/components/schemas/Optional'}], description: In seconds.}
        oversubscribe: {type: boolean, x-go-type-skip-optional-pointer: false}
        work_dir: {type: string, x-go-type-skip-optional-pointer: false}
        stdin: {type: string, x-go-type-skip-optional-pointer: false}
        stdout: {type: string, x-go-type-skip-optional-pointer: false}
        stderr: {type: string, x-go-type-skip-optional-pointer: false}
        mail_user: {type: string, x-go-type-skip-optional-pointer: false}
        mail_type: {type: string, x-go-type-skip-optional-pointer: false, description: 'As in BEGIN,END.'}
    JobResults:
      type: object
      required: [results]
      properties:
        results: {type: array, items: {$ref: '#/components/schemas/JobResult'}}
    JobResult:
      type: object
      required: [job]
      properties:
        job: {type: string, description: 'The id as it was given, or the label of a job that a filter found.'}
        id: {type: integer, format: int64, x-go-type: uint32}
        error: {allOf: [{$ref: '#/components/schemas/Problem'}], x-go-type-skip-optional-pointer: false, description: Absent on success.}
        warning: {type: string, description: What the site's policy hook said of an update that it let through.}

paths:
  /sluice/v1/jobs:
    post:
      operationId: submitJob
      tags: [jobs]
      summary: Submit a job, or test what would become of it
      parameters:
        - name: Idempotency-Key
          in: header
          schema: {type: string, maxLength: 128}
          description: >-
            Any text that the caller makes up for one submission. Sent again by the same user while the job is still
            in the queue, it gives the same id and no second job.
        - {name: test_only, in: query, schema: {type: boolean}, description: Check the request and estimate its start. Nothing is queued.}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/JobRequest'}}}
      responses:
        '200':
          description: The tested job would be accepted.
          content: {application/json: {schema: {$ref: '#/components/schemas/Submission'}}}
        '201':
          description: The job is stored.
          content: {application/json: {schema: {$ref: '#/components/schemas/Submission'}}}
        default: {$ref: '#/components/responses/Problem'}
components:
  schemas:
    JobRequest:
      description: >-
        What to run and what it needs. Only the script is required. Its #SBATCH lines are read too, and a field given
        here replaces the line that sets the same thing.
      type: object
      additionalProperties: false
      example: {script: "#!/bin/sh\necho hello\n"}
      properties:
        kind:
          description: A batch job (the default) runs its script. An allocation has none, and holds resources for steps.
          type: string
          enum: [batch, allocation]
        attended:
          description: End this allocation once nobody watches it and it has no step, as salloc and srun ask.
          type: boolean
        script:
          description: "The text of the script, from its #! line. CRLF line ends and a byte order mark are removed."
          type: string
        script_base64:
          description: The script as bytes, in place of script, for one that is not UTF-8.
          type: string
          format: byte
        ignore_directives:
          description: "Do not read the script's #SBATCH lines, because the caller has."
          type: boolean
        arguments:
          description: The script's arguments.
          type: array
          items: {type: string}
        environment:
          description: The job's variables. With neither this nor environment_base64, it gets the user's HOME, USER and LOGNAME and a default PATH.
          type: object
          additionalProperties: {type: string}
        environment_base64:
          description: Variables as bytes, each NAME=value ended by NUL. Those in environment replace these.
          type: string
          format: byte
        login_environment:
          description: Start from the user's login environment.
          type: boolean
          x-go-type-skip-optional-pointer: false
        work_dir:
          description: Where the script runs. Relative to submit_dir, which is also the default; without that, the user's home.
          type: string
        stdin:
          description: The file pattern of the script's standard input.
          type: string
        stdout:
          description: The file pattern of its standard output; slurm-%j.out by default.
          type: string
        stderr:
          description: The file pattern of its standard error; by default it joins stdout.
          type: string
        open_mode:
          description: What happens to an output file that exists.
          type: string
          enum: [append, truncate]
        umask:
          description: The script's file mode mask.
          type: integer
          format: int32
          minimum: 0
          maximum: 511
          x-go-type-skip-optional-pointer: false
        command:
          description: The script's path at submission, which is shown and gives the default name.
          type: string
        submit_dir:
          description: The absolute path of the folder that the job was submitted from.
          type: string
        submit_host:
          description: The host that it was submitted from.
          type: string
        submit_line:
          description: The command line that submitted it.
          type: string

        name:
          description: The job's name.
          type: string
        partition:
          description: A partition, or several joined by commas, of which the first to have room is used.
          type: string
        account:
          description: The account to charge.
          type: string
        qos:
          description: The quality of service.
          type: string
        reservation:
          description: The reservation to run in.
          type: string
        licenses:
          description: Licences, as in ansys:2,matlab.
          type: string
        wckey:
          description: A workload key, for accounting.
          type: string
        clusters:
          description: Names joined by commas, or all. The job goes to the one that would start it first.
          type: string
        cluster_constraint:
          description: Features joined by commas, of which a cluster must have one, or after a leading ! none.
          type: string
        comment:
          description: Any text.
          type: string
        admin_comment:
          description: Text that only an operator may set.
          type: string
        extra:
          description: Any text, for other programs.
          type: string

        time_limit:
          description: The longest that the job may run, in minutes. Zero is unlimited.
          allOf: [{$ref: "#/components/schemas/Limit"}]
        time_min:
          description: The shortest time limit that the job accepts in order to start sooner.
          allOf: [{$ref: "#/components/schemas/Limit"}]
        begin_time:
          description: The earliest start, in seconds since the Unix epoch.
          type: integer
          format: int64
          minimum: 0
        deadline:
          description: The job is removed once it cannot end by this time, in seconds since the Unix epoch.
          type: integer
          format: int64
          minimum: 0
        hold:
          description: Keep the job from starting until it is released.
          type: boolean
          x-go-type-skip-optional-pointer: false
        nice:
          description: How much to lower the priority. Only an operator may go below zero.
          type: integer
          format: int32
          x-go-type-skip-optional-pointer: false
        priority:
          description: A fixed priority, which only an operator may set. Unlimited is the highest, and zero holds the job.
          allOf: [{$ref: "#/components/schemas/Limit"}]
        array:
          description: Array indices, and how many tasks may run at once, as in 0-99:2%4.
          type: string
        dependency:
          description: What the job waits for, as in afterok:12:13,singleton.
          type: string
        kill_on_invalid_dep:
          description: Cancel the job once its dependency can never be met.
          type: boolean
          x-go-type-skip-optional-pointer: false
        requeue:
          description: Whether the job may run again after preemption or the loss of a node.
          type: boolean
          x-go-type-skip-optional-pointer: false
        no_kill:
          description: Keep running after the loss of a node other than the one that runs the script.
          type: boolean
          x-go-type-skip-optional-pointer: false
        signal:
          description: "A signal to send some seconds before the time limit, as in USR1@90. With B: in front it goes to the script and not to its steps."
          type: string
        mail_user:
          description: Who is sent mail; by default the owner.
          type: string
        mail_type:
          description: Which events are mailed, as in BEGIN,END,FAIL.
          type: string

        min_nodes:
          description: The fewest nodes.
          type: integer
          format: int32
          minimum: 0
        max_nodes:
          description: The most nodes.
          type: integer
          format: int32
          minimum: 0
        tasks:
          description: How many tasks to make room for.
          type: integer
          format: int32
          minimum: 0
        tasks_per_node:
          description: Tasks on each node; with tasks, the most on any.
          type: integer
          format: int32
          minimum: 0
        tasks_per_socket:
          description: The most tasks on a socket.
          type: integer
          format: int32
          minimum: 0
        tasks_per_core:
          description: The most tasks on a core.
          type: integer
          format: int32
          minimum: 0
        tasks_per_gpu:
          description: Tasks for each GPU.
          type: integer
          format: int32
          minimum: 0
        cpus_per_task:
          description: CPUs for each task.
          type: integer
          format: int32
          minimum: 0
        cpus_per_gpu:
          description: CPUs for each GPU.
          type: integer
          format: int32
          minimum: 0
        min_cpus_per_node:
          description: The fewest CPUs on each node.
          type: integer
          format: int32
          minimum: 0
        sockets_per_node:
          description: The fewest sockets that a node must have.
          type: integer
          format: int32
          minimum: 0
        cores_per_socket:
          description: The fewest cores that its sockets must have.
          type: integer
          format: int32
          minimum: 0
        threads_per_core:
          description: How many threads of each core to use.
          type: integer
          format: int32
          minimum: 0
        memory_per_node:
          description: Megabytes of memory on each node. Zero or unlimited is all of it. Give at most one of the three memory fields.
          allOf: [{$ref: "#/components/schemas/Limit"}]
        memory_per_cpu:
          description: Megabytes for each CPU.
          allOf: [{$ref: "#/components/schemas/Limit"}]
        memory_per_gpu:
          description: Megabytes for each GPU.
          allOf: [{$ref: "#/components/schemas/Limit"}]
        tmp_disk:
          description: The fewest megabytes of temporary disk on each node.
          type: integer
          format: int64
          minimum: 0
        gres:
          description: "Generic resources on each node, as in gpu:a100:2,fpga. A leading gres/ or gres: is accepted."
          type: string
        gres_per_job:
          description: Generic resources in all.
          type: string
        gres_per_socket:
          description: Generic resources on each socket.
          type: string
        gres_per_task:
          description: Generic resources for each task.
          type: string
        gres_flags:
          description: How CPUs relate to those resources, as in enforce-binding.
          type: string
        gpus:
          description: GPUs in all, as in 4 or a100:4.
          type: string
        gpus_per_node:
          description: GPUs on each node.
          type: string
        gpus_per_socket:
          description: GPUs on each socket.
          type: string
        gpus_per_task:
          description: GPUs for each task.
          type: string
        constraint:
          description: The features that nodes must have, as in intel&(rack1|rack2).
          type: string
        prefer:
          description: Features to try before constraint.
          type: string
        required_nodes:
          description: A host list of nodes that the job must have.
          type: string
        excluded_nodes:
          description: A host list of nodes that it must not have.
          type: string
        sharing:
          description: Whole nodes; nodes shared only with the owner's jobs; or CPUs shared with others where the partition allows.
          type: string
          enum: [exclusive, user, oversubscribe]
        contiguous:
          description: Use nodes that are next to each other.
          type: boolean
          x-go-type-skip-optional-pointer: false
        overcommit:
          description: Take one task's CPUs on each node, however many tasks run there.
          type: boolean
          x-go-type-skip-optional-pointer: false
        spread:
          description: Use as many nodes as possible.
          type: boolean
          x-go-type-skip-optional-pointer: false
        use_min_nodes:
          description: Take the fewest nodes of a range that will do.
          type: boolean
          x-go-type-skip-optional-pointer: false
        switches:
          description: The most leaf switches to spread over.
          type: integer
          format: int32
          minimum: 0
        switch_wait:
          description: How many seconds to wait for so few switches.
          allOf: [{$ref: "#/components/schemas/Limit"}]

        distribution:
          description: How steps lay out their tasks, as in block:cyclic. This and the next four are defaults for srun.
          type: string
        hint:
          description: How steps use cores and threads.
          type: string
          enum: [compute_bound, memory_bound, multithread, nomultithread]
        memory_bind:
          description: How steps bind tasks to memory.
          type: string
        gpu_bind:
          description: How steps bind tasks to GPUs.
          type: string
        cpu_frequency:
          description: The CPU frequency or governor for steps.
          type: string
        container:
          description: An OCI bundle for the script and the steps to run in. The cluster needs an oci.conf.
          type: string

        components:
          description: >-
            The second and later parts of a heterogeneous job, which start together with this one. They take the script,
            environment and files of the first, and its name, account and times where they give none.
          type: array
          items: {$ref: "#/components/schemas/JobRequest"}

    Submission:
      description: What became of a request.
      type: object
      required: [cluster, warnings]
      properties:
        id:
          description: The job's id; that of the array, or of the first component. For a test, the id that it would get now.
          type: integer
          format: uint32
        cluster:
          type: string
        test_only:
          description: Nothing was queued, because the query or the script asked for a test.
          type: boolean
        warnings:
          type: array
          items: {$ref: "#/components/schemas/SubmissionWarning"}
        request:
          description: >-
            The request as understood, with its #SBATCH lines and defaults and without its script and environment.
            It is given for a test, and wherever #SBATCH lines were read.
          allOf: [{$ref: "#/components/schemas/JobRequest"}]
          x-go-type-skip-optional-pointer: false
        expected:
          $ref: "#/components/schemas/ExpectedStart"

    SubmissionWarning:
      type: object
      required: [message]
      properties:
        message:
          type: string
        line:
          description: The line of the script that it is about, from 1.
          type: integer
          format: int32

    ExpectedStart:
      description: When and where a tested job would start, where that can be told.
      type: object
      x-go-type-skip-optional-pointer: false
      required: [time, partition, nodes, cpus]
      properties:
        time:
          description: Seconds since the Unix epoch.
          type: integer
          format: int64
        partition:
          type: string
        nodes:
          description: A host list.
          type: string
        cpus:
          type: integer
          format: int64

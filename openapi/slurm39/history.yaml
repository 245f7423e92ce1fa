paths:
  /slurmdb/v0.0.39/job/{job_id}:
    parameters:
      - {name: job_id, in: path, required: true, schema: {type: string}, description: 'Such as 12, 12_3 or 12+1. The id of an array or a heterogeneous job means all of it.'}
    get:
      operationId: slurmdb_get_job
      summary: Get a job's record
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/db_job_info'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurmdb/v0.0.39/jobs:
    get:
      operationId: slurmdb_get_jobs
      summary: List the records of jobs past and present
      parameters:
        - {name: users, in: query, schema: {type: string}, description: 'Only these, joined by commas.'}
        - {name: submit_time, in: query, schema: {type: string}}
        - {name: start_time, in: query, schema: {type: string}, description: 'Jobs that had not ended by then. Epoch seconds, a date, or a time such as now-2hours. The default is midnight.'}
        - {name: end_time, in: query, schema: {type: string}, description: Jobs that were submitted by then.}
        - {name: account, in: query, schema: {type: string}, description: 'Only these, joined by commas.'}
        - {name: association, in: query, schema: {type: string}}
        - {name: cluster, in: query, schema: {type: string}, description: 'Only these, joined by commas.'}
        - {name: constraints, in: query, schema: {type: string}}
        - {name: cpus_max, in: query, schema: {type: string}}
        - {name: cpus_min, in: query, schema: {type: string}}
        - {name: skip_steps, in: query, schema: {type: string, enum: ['true', 'false']}, description: Leave the steps out.}
        - {name: disable_wait_for_result, in: query, schema: {type: string, enum: ['true', 'false']}}
        - {name: exit_code, in: query, schema: {type: string}, description: Only jobs that ended with this code.}
        - {name: format, in: query, schema: {type: string}}
        - {name: group, in: query, schema: {type: string}, description: 'Only these, joined by commas.'}
        - {name: job_name, in: query, schema: {type: string}, description: 'Only these, joined by commas.'}
        - {name: nodes_max, in: query, schema: {type: string}}
        - {name: nodes_min, in: query, schema: {type: string}}
        - {name: partition, in: query, schema: {type: string}, description: 'Only these, joined by commas.'}
        - {name: qos, in: query, schema: {type: string}, description: 'Only these, joined by commas.'}
        - {name: reason, in: query, schema: {type: string}}
        - {name: reservation, in: query, schema: {type: string}, description: 'Only these, joined by commas.'}
        - {name: state, in: query, schema: {type: string}, description: 'Only these, joined by commas.'}
        - {name: step, in: query, schema: {type: string}, description: 'Only these jobs, joined by commas.'}
        - {name: node, in: query, schema: {type: string}, description: 'A host list, for the jobs that ran on any of its nodes.'}
        - {name: wckey, in: query, schema: {type: string}, description: 'Only these, joined by commas.'}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/db_job_info'}}}}
        default: {$ref: '#/components/responses/failure'}
components:
  schemas:
    db_job_info:
      allOf: [$ref: '#/components/schemas/status']
      type: object
      properties:
        jobs: {$ref: '#/components/schemas/job_list'}
    job:
      description: 'One attempt of a job, as accounting keeps it.'
      type: object
      properties:
        account: {type: string, description: The account that is charged.}
        comment:
          type: object
          properties:
            administrator: {type: string, description: A note that only operators may write.}
            job: {type: string, description: A free note.}
            system: {type: string, description: A note from the system.}
        allocation_nodes: {type: integer, format: int32, description: How many nodes the job has or needs.}
        array:
          type: object
          properties:
            job_id: {type: integer, format: int32, description: 'The id of the array, or 0 outside one.'}
            limits:
              type: object
              properties:
                max:
                  type: object
                  properties:
                    running:
                      type: object
                      properties:
                        tasks: {type: integer, format: int32, description: How many tasks of the array may run at once; 0 is all.}
            task_id: {allOf: [$ref: '#/components/schemas/uint32_no_val'], description: The index in the array. Unset unless the record is a single task.}
            task: {type: string, description: 'The pending indices that the record stands for, as in 4-9%2.'}
        association: {$ref: '#/components/schemas/assoc_id'}
        block: {type: string}
        cluster: {type: string}
        constraints: {type: string, description: 'The features that nodes must have, as in intel&(rack1|rack2).'}
        container: {type: string, description: The path of an OCI bundle to run in.}
        derived_exit_code: {allOf: [$ref: '#/components/schemas/job_exit_code'], description: The worst ending among the steps.}
        time:
          type: object
          properties:
            elapsed: {type: integer, format: int32, description: 'Seconds run, suspensions left out.'}
            eligible: {type: integer, format: int64, description: 'When no hold, dependency or begin time kept the job back any more.'}
            end: {type: integer, format: int64, description: In epoch seconds; 0 until then.}
            start: {type: integer, format: int64, description: In epoch seconds; 0 until then.}
            submission: {type: integer, format: int64, description: When the job was submitted.}
            suspended: {type: integer, format: int32, description: Seconds spent suspended.}
            system:
              type: object
              properties:
                seconds: {type: integer, format: int64, description: CPU time in the kernel.}
                microseconds: {type: integer, format: int64}
            limit: {allOf: [$ref: '#/components/schemas/uint32_no_val'], description: In minutes.}
            total:
              type: object
              properties:
                seconds: {type: integer, format: int64, description: The two together.}
                microseconds: {type: integer, format: int64}
            user:
              type: object
              properties:
                seconds: {type: integer, format: int64, description: CPU time in user mode.}
                microseconds: {type: integer, format: int64}
        exit_code: {allOf: [$ref: '#/components/schemas/job_exit_code'], description: How the script or the tasks ended.}
        extra: {type: string, description: Free text for other programs.}
        failed_node: {type: string, description: The node whose loss ended the job.}
        flags: {type: array, items: {type: string, enum: [NONE, CLEAR_SCHEDULING, NOT_SET, STARTED_ON_SUBMIT, STARTED_ON_SCHEDULE, STARTED_ON_BACKFILL]}}
        group: {type: string}
        het:
          type: object
          properties:
            job_id: {type: integer, format: int32, description: 'The id of the first component of a heterogeneous job, or 0 outside one.'}
            job_offset: {allOf: [$ref: '#/components/schemas/uint32_no_val'], description: 'Which component this is, from 0.'}
        job_id: {type: integer, format: int32}
        name: {type: string}
        licenses: {type: string, description: 'Licences, as in ansys:2,matlab.'}
        mcs:
          type: object
          properties:
            label: {type: string}
        nodes: {type: string, description: A host list.}
        partition: {type: string}
        hold: {type: boolean, description: The job may not start until it is released.}
        priority: {allOf: [$ref: '#/components/schemas/uint32_no_val'], description: Higher goes first; 0 is held.}
        qos: {type: string}
        required:
          type: object
          properties:
            CPUs: {type: integer, format: int32}
            memory_per_cpu: {$ref: '#/components/schemas/job_mem_per_cpu'}
            memory_per_node: {$ref: '#/components/schemas/job_mem_per_node'}
            memory: {type: integer, format: int64, description: 'Megabytes, for each CPU or each node.'}
        kill_request_user: {type: string, description: Who cancelled it.}
        reservation:
          type: object
          properties:
            id: {type: integer, format: int32}
            name: {type: string}
        script: {type: string, description: The text of the batch script.}
        state:
          type: object
          properties:
            current: {type: string, description: The state.}
            reason: {type: string, description: "Why the job waits or ended, in Slurm's word."}
        steps: {allOf: [$ref: '#/components/schemas/step_list'], description: The batch step first.}
        submit_line: {type: string, description: The command line that submitted it.}
        tres:
          type: object
          properties:
            allocated: {$ref: '#/components/schemas/tres_str'}
            requested: {$ref: '#/components/schemas/tres_str'}
        used_gres: {type: string}
        user: {type: string}
        wckey: {$ref: '#/components/schemas/wckey_tag'}
        working_directory: {type: string, description: Where the script runs.}
    job_list:
      type: array
      items: {$ref: '#/components/schemas/job'}
      x-go-type: 'slurmjson.Stream[Job]'
      x-go-type-import: {path: sluice/internal/slurmjson}
    step:
      description: A set of tasks that ran inside a job. The script is the step named batch.
      type: object
      properties:
        time:
          type: object
          properties:
            elapsed: {type: integer, format: int32, description: 'Seconds run, suspensions left out.'}
            end: {type: integer, format: int64, description: In epoch seconds; 0 until then.}
            start: {type: integer, format: int64, description: In epoch seconds; 0 until then.}
            suspended: {type: integer, format: int32, description: Seconds spent suspended.}
            system:
              type: object
              properties:
                seconds: {type: integer, format: int64, description: CPU time in the kernel.}
                microseconds: {type: integer, format: int32}
            total:
              type: object
              properties:
                seconds: {type: integer, format: int64, description: The two together.}
                microseconds: {type: integer, format: int32}
            user:
              type: object
              properties:
                seconds: {type: integer, format: int64, description: CPU time in user mode.}
                microseconds: {type: integer, format: int32}
        exit_code: {allOf: [$ref: '#/components/schemas/job_exit_code'], description: How the script or the tasks ended.}
        nodes:
          type: object
          properties:
            count: {type: integer, format: int32}
            range: {type: string, description: A host list.}
            list: {$ref: '#/components/schemas/step_nodes'}
        tasks:
          type: object
          properties:
            count: {type: integer, format: int32}
        pid: {type: string}
        CPU:
          type: object
          properties:
            requested_frequency:
              type: object
              properties:
                min: {$ref: '#/components/schemas/uint32_no_val'}
                max: {$ref: '#/components/schemas/uint32_no_val'}
            governor: {type: string}
        kill_request_user: {type: string, description: Who cancelled it.}
        state: {type: string}
        statistics:
          type: object
          properties:
            CPU:
              type: object
              properties:
                actual_frequency: {type: integer, format: int64}
            energy:
              type: object
              properties:
                consumed: {allOf: [$ref: '#/components/schemas/uint64_no_val'], description: In joules.}
        step:
          type: object
          properties:
            id: {allOf: [$ref: '#/components/schemas/slurm_step_id'], description: "The job and the step's number, or batch, extern or interactive."}
            name: {type: string}
        task:
          type: object
          properties:
            distribution: {type: string}
        tres:
          type: object
          properties:
            requested:
              type: object
              properties:
                max: {allOf: [$ref: '#/components/schemas/step_tres_req_max'], description: 'Memory at its peak and what was read, in bytes; CPU time in milliseconds.'}
                min: {$ref: '#/components/schemas/step_tres_req_min'}
                average: {$ref: '#/components/schemas/tres_str'}
                total: {$ref: '#/components/schemas/tres_str'}
            consumed:
              type: object
              properties:
                max: {allOf: [$ref: '#/components/schemas/step_tres_usage_max'], description: 'What was written, in bytes.'}
                min: {$ref: '#/components/schemas/step_tres_usage_min'}
                average: {$ref: '#/components/schemas/tres_str'}
                total: {$ref: '#/components/schemas/tres_str'}
            allocated: {$ref: '#/components/schemas/tres_str'}
    step_list: {type: array, items: {$ref: '#/components/schemas/step'}}
    step_nodes: {$ref: '#/components/schemas/hostlist'}
    step_tres_req_max: {type: array, items: {$ref: '#/components/schemas/tres'}}
    step_tres_req_min: {type: array, items: {$ref: '#/components/schemas/tres'}}
    step_tres_usage_max: {type: array, items: {$ref: '#/components/schemas/tres'}}
    step_tres_usage_min: {type: array, items: {$ref: '#/components/schemas/tres'}}
    wckey_tag:
      description: A job's workload key.
      type: object
      properties:
        wckey: {type: string}
        flags: {type: array, items: {type: string, enum: [ASSIGNED_DEFAULT]}}

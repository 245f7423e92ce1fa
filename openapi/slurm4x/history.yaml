paths:
  /slurmdb/v0.0.{version}/job/{job_id}:
    parameters:
      - $ref: '#/components/parameters/version'
      - {name: job_id, in: path, required: true, schema: {type: string}, description: 'Such as 12, 12_3 or 12+1. The id of an array or a heterogeneous job means all of it.'}
    get:
      operationId: slurmdb_get_job
      summary: Get a job's record
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_slurmdbd_jobs_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
  /slurmdb/v0.0.{version}/jobs:
    parameters: [$ref: '#/components/parameters/version']
    get:
      operationId: slurmdb_get_jobs
      summary: List the records of jobs past and present
      parameters:
        - {name: account, in: query, schema: {type: string}, description: 'Only these, joined by commas.'}
        - {name: association, in: query, schema: {type: string}}
        - {name: cluster, in: query, schema: {type: string}, description: 'Only these, joined by commas.'}
        - {name: constraints, in: query, schema: {type: string}}
        - {name: scheduler_unset, in: query, schema: {type: string}}
        - {name: scheduled_on_submit, in: query, schema: {type: string}}
        - {name: scheduled_by_main, in: query, schema: {type: string}}
        - {name: scheduled_by_backfill, in: query, schema: {type: string}}
        - {name: job_started, in: query, schema: {type: string}}
        - {name: job_altered, in: query, schema: {type: string}, x-since: 44}
        - {name: exit_code, in: query, schema: {type: string}, description: Only jobs that ended with this code.}
        - {name: show_duplicates, in: query, schema: {type: string}, description: 'Every attempt, and not only the last.'}
        - {name: skip_steps, in: query, schema: {type: string}, description: Leave the steps out.}
        - {name: disable_truncate_usage_time, in: query, schema: {type: string}}
        - {name: whole_hetjob, in: query, schema: {type: string}}
        - {name: disable_whole_hetjob, in: query, schema: {type: string}}
        - {name: disable_wait_for_result, in: query, schema: {type: string}}
        - {name: usage_time_as_submit_time, in: query, schema: {type: string}}
        - {name: show_batch_script, in: query, schema: {type: string}, description: Include the scripts that the caller may read.}
        - {name: show_job_environment, in: query, schema: {type: string}}
        - {name: format, in: query, schema: {type: string}, x-until: 44}
        - {name: groups, in: query, schema: {type: string}, description: 'Only these, joined by commas.'}
        - {name: job_name, in: query, schema: {type: string}, description: 'Only these, joined by commas.'}
        - {name: partition, in: query, schema: {type: string}, description: 'Only these, joined by commas.'}
        - {name: qos, in: query, schema: {type: string}, description: 'Only these, joined by commas.'}
        - {name: reason, in: query, schema: {type: string}}
        - {name: reservation, in: query, schema: {type: string}, description: 'Only these, joined by commas.'}
        - {name: reservation_id, in: query, schema: {type: string}}
        - {name: state, in: query, schema: {type: string}, description: 'Only these, joined by commas.'}
        - {name: step, in: query, schema: {type: string}, description: 'Only these jobs, joined by commas.'}
        - {name: end_time, in: query, schema: {type: string}, description: Jobs that were submitted by then.}
        - {name: start_time, in: query, schema: {type: string}, description: 'Jobs that had not ended by then. Epoch seconds, a date, or a time such as now-2hours. The default is midnight.'}
        - {name: node, in: query, schema: {type: string}, description: 'A host list, for the jobs that ran on any of its nodes.'}
        - {name: users, in: query, schema: {type: string}, description: 'Only these, joined by commas.'}
        - {name: wckey, in: query, schema: {type: string}, description: 'Only these, joined by commas.'}
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/openapi_slurmdbd_jobs_resp'}}}}
        default: {$ref: '#/components/responses/failure'}
components:
  schemas:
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
            task_id: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: The index in the array. Unset unless the record is a single task.}
            task: {type: string, description: 'The pending indices that the record stands for, as in 4-9%2.'}
        association: {$ref: '#/components/schemas/assoc_short'}
        block: {type: string}
        cluster: {type: string}
        constraints: {type: string, description: 'The features that nodes must have, as in intel&(rack1|rack2).'}
        container: {type: string, description: The path of an OCI bundle to run in.}
        sluid: {type: string, x-since: 45}
        derived_exit_code: {allOf: [$ref: '#/components/schemas/process_exit_code_verbose'], description: The worst ending among the steps.}
        time:
          type: object
          properties:
            elapsed: {type: integer, format: int32, description: 'Seconds run, suspensions left out.'}
            eligible: {type: integer, format: int64, description: 'When no hold, dependency or begin time kept the job back any more.'}
            end: {type: integer, format: int64, description: In epoch seconds; 0 until then.}
            planned: {allOf: [$ref: '#/components/schemas/uint64_no_val_struct'], description: Seconds between becoming eligible and starting., x-since: 41}
            start: {type: integer, format: int64, description: In epoch seconds; 0 until then.}
            submission: {type: integer, format: int64, description: When the job was submitted.}
            suspended: {type: integer, format: int32, description: Seconds spent suspended.}
            system:
              type: object
              properties:
                seconds: {type: integer, format: int64, description: CPU time in the kernel.}
                microseconds: {type: integer, format: int64}
            limit: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: In minutes.}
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
        exclusive: {type: string, x-since: 45}
        exit_code: {allOf: [$ref: '#/components/schemas/process_exit_code_verbose'], description: How the script or the tasks ended.}
        extra: {type: string, description: Free text for other programs.}
        failed_node: {type: string, description: The node whose loss ended the job.}
        flags: {$ref: '#/components/schemas/slurmdb_job_flags'}
        group: {type: string}
        het:
          type: object
          properties:
            job_id: {type: integer, format: int32, description: 'The id of the first component of a heterogeneous job, or 0 outside one.'}
            job_offset: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: 'Which component this is, from 0.'}
        job_id: {type: integer, format: int32}
        name: {type: string}
        licenses: {type: string, description: 'Licences, as in ansys:2,matlab.'}
        mcs:
          type: object
          properties:
            label: {type: string}
        nodes: {type: string, description: A host list.}
        oversubscribe: {type: string, x-since: 45}
        partition: {type: string}
        hold: {type: boolean, description: The job may not start until it is released.}
        priority: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: Higher goes first; 0 is held.}
        qos: {type: string}
        qosreq: {type: string, x-since: 42}
        required:
          type: object
          properties:
            CPUs: {type: integer, format: int32}
            memory_per_cpu: {$ref: '#/components/schemas/uint64_no_val_struct'}
            memory_per_node: {$ref: '#/components/schemas/uint64_no_val_struct'}
        kill_request_user: {type: string, description: Who cancelled it.}
        restart_cnt: {type: integer, format: int32, description: How many attempts came before this one., x-since: 42}
        reservation:
          type: object
          properties:
            id: {type: integer, format: int32}
            name: {type: string}
            requested: {type: string, x-since: 43}
        script: {type: string, description: The text of the batch script.}
        segment_size: {type: integer, format: int32, x-since: 43}
        original_sluid: {type: string, x-since: 45}
        stdin_expanded: {type: string, description: 'The whole path, with the patterns filled in.', x-since: 41}
        stdout_expanded: {type: string, description: 'The whole path, with the patterns filled in.', x-since: 41}
        stderr_expanded: {type: string, description: 'The whole path, with the patterns filled in.', x-since: 41}
        stdout: {type: string, description: 'A file name, which may hold patterns such as %j.', x-since: 41}
        stderr: {type: string, description: 'A file name, which may hold patterns such as %j.', x-since: 41}
        stdin: {type: string, description: 'A file name, which may hold patterns such as %j.', x-since: 41}
        state:
          type: object
          properties:
            current: {allOf: [$ref: '#/components/schemas/job_state'], description: 'The state, with any flags after it.'}
            reason: {type: string, description: "Why the job waits or ended, in Slurm's word."}
        steps: {allOf: [$ref: '#/components/schemas/step_list'], description: The batch step first.}
        submit_line: {type: string, description: The command line that submitted it.}
        tres:
          type: object
          properties:
            allocated: {$ref: '#/components/schemas/tres_list'}
            requested: {$ref: '#/components/schemas/tres_list'}
        used_gres: {type: string}
        user: {type: string}
        wckey: {$ref: '#/components/schemas/wckey_tag_struct'}
        working_directory: {type: string, description: Where the script runs.}
    job_list:
      type: array
      items: {$ref: '#/components/schemas/job'}
      x-go-type: 'slurmjson.Stream[Job]'
      x-go-type-import: {path: sluice/internal/slurmjson}
    openapi_slurmdbd_jobs_resp:
      allOf: [$ref: '#/components/schemas/openapi_resp']
      type: object
      required: [jobs]
      properties:
        jobs: {$ref: '#/components/schemas/job_list'}
    slurmdb_job_flags:
      type: array
      items: {type: string, enum: [NONE, CLEAR_SCHEDULING, NOT_SET, STARTED_ON_SUBMIT, STARTED_ON_SCHEDULE, STARTED_ON_BACKFILL, START_RECEIVED, JOB_ALTERED]}
    step:
      description: A set of tasks that ran inside a job. The script is the step named batch.
      type: object
      properties:
        time:
          type: object
          properties:
            elapsed: {type: integer, format: int32, description: 'Seconds run, suspensions left out.'}
            end: {allOf: [$ref: '#/components/schemas/uint64_no_val_struct'], description: In epoch seconds; 0 until then.}
            start: {allOf: [$ref: '#/components/schemas/uint64_no_val_struct'], description: In epoch seconds; 0 until then.}
            suspended: {type: integer, format: int32, description: Seconds spent suspended.}
            system:
              type: object
              properties:
                seconds: {type: integer, format: int64, description: CPU time in the kernel.}
                microseconds: {type: integer, format: int32}
            limit: {allOf: [$ref: '#/components/schemas/uint32_no_val_struct'], description: In minutes., x-since: 43}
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
        exit_code: {allOf: [$ref: '#/components/schemas/process_exit_code_verbose'], description: How the script or the tasks ended.}
        nodes:
          type: object
          properties:
            count: {type: integer, format: int32}
            range: {type: string, description: A host list.}
            list: {$ref: '#/components/schemas/hostlist'}
        tasks:
          type: object
          properties:
            count: {type: integer, format: int32}
        CPU:
          type: object
          properties:
            requested_frequency:
              type: object
              properties:
                min: {$ref: '#/components/schemas/uint32_no_val_struct'}
                max: {$ref: '#/components/schemas/uint32_no_val_struct'}
            governor: {type: string}
        kill_request_user: {type: string, description: Who cancelled it.}
        state: {$ref: '#/components/schemas/job_state'}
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
                consumed: {allOf: [$ref: '#/components/schemas/uint64_no_val_struct'], description: In joules.}
        step:
          type: object
          properties:
            id: {type: string, description: "The job and the step's number, or batch, extern or interactive."}
            name: {type: string}
            stderr: {type: string, x-since: 43}
            stdin: {type: string, x-since: 43}
            stdout: {type: string, x-since: 43}
            stderr_expanded: {type: string, x-since: 43}
            stdin_expanded: {type: string, x-since: 43}
            stdout_expanded: {type: string, x-since: 43}
        submit_line: {type: string, description: The command line that submitted it., x-since: 45}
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
                average: {$ref: '#/components/schemas/tres_list'}
                total: {$ref: '#/components/schemas/tres_list'}
            consumed:
              type: object
              properties:
                max: {allOf: [$ref: '#/components/schemas/step_tres_usage_max'], description: 'What was written, in bytes.'}
                min: {$ref: '#/components/schemas/step_tres_usage_min'}
                average: {$ref: '#/components/schemas/tres_list'}
                total: {$ref: '#/components/schemas/tres_list'}
            allocated: {$ref: '#/components/schemas/tres_list'}
        pid: {type: string, deprecated: true, x-until: 44}
    step_list: {type: array, items: {$ref: '#/components/schemas/step'}}
    step_tres_req_max: {type: array, items: {$ref: '#/components/schemas/tres'}}
    step_tres_req_min: {type: array, items: {$ref: '#/components/schemas/tres'}}
    step_tres_usage_max: {type: array, items: {$ref: '#/components/schemas/tres'}}
    step_tres_usage_min: {type: array, items: {$ref: '#/components/schemas/tres'}}
    wckey_tag_flags: {type: array, items: {type: string, enum: [ASSIGNED_DEFAULT]}}
    wckey_tag_struct:
      description: A job's workload key.
      type: object
      required: [wckey, flags]
      properties:
        wckey: {type: string}
        flags: {$ref: '#/components/schemas/wckey_tag_flags'}

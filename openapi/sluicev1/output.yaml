paths:
  /sluice/v1/jobs/{id}/output:
    get:
      operationId: getJobOutput
      tags: [jobs]
      summary: Read a job's output
      description: >-
        The file is read on the node that ran the script, with the caller's rights there; for a superuser, with those of
        the job's owner. A reply that fails part-way is broken off, and can be taken up again with offset.
      parameters:
        - $ref: '#/components/parameters/JobID'
        - {name: stream, in: query, schema: {type: string}, description: 'stdout, which is the default, or stderr.'}
        - {name: offset, in: query, schema: {type: integer, format: int64}, description: 'The first byte to send. Below zero, it counts from the end.'}
        - {name: length, in: query, schema: {type: integer, format: int64, minimum: 0}, description: The most bytes to send. Zero is all.}
        - {name: follow, in: query, schema: {type: boolean}, description: 'Answer once the job has started, and keep sending until that attempt has finished.'}
        - {name: Range, in: header, schema: {type: string}, description: 'One range of bytes, in place of offset, length and follow.'}
      responses:
        '200':
          description: The bytes.
          headers:
            Sluice-Offset: {schema: {type: integer, format: int64}, description: Where in the file they start.}
          content: {application/octet-stream: {schema: {type: string, format: binary}}}
        '206':
          description: The bytes that Range asked for.
          headers:
            Content-Range: {schema: {type: string}}
          content: {application/octet-stream: {schema: {type: string, format: binary}}}
        default: {$ref: '#/components/responses/Problem'}

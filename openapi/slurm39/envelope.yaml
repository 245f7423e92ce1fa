components:
  schemas:
    error:
      description: 'Why a request, or a part of it, failed.'
      type: object
      properties:
        error_number: {type: integer, description: Slurm's number for this kind of error.}
        error: {type: string, description: Slurm's phrase for this kind of error.}
        source: {type: string, description: 'The field, the parameter or the route that it is about.'}
        description: {type: string, description: 'What was wrong, with the value and the limit.'}
    errors: {type: array, items: {$ref: '#/components/schemas/error'}}
    meta:
      description: Who answered whom.
      type: object
      properties:
        plugin:
          type: object
          properties:
            type: {type: string}
            name: {type: string}
            data_parser: {type: string, description: The version of the API that shaped the reply.}
        Slurm:
          type: object
          properties:
            version:
              type: object
              properties:
                major: {type: integer}
                micro: {type: integer}
                minor: {type: integer}
            release: {type: string, description: The release of Slurm that Sluice answers as.}
        client:
          type: object
          properties:
            source: {type: string, description: The caller's address.}
    status:
      description: What every reply carries beside its payload.
      type: object
      properties:
        meta: {$ref: '#/components/schemas/meta'}
        errors: {$ref: '#/components/schemas/errors'}
        warnings: {$ref: '#/components/schemas/warnings'}
    warning:
      description: Something to know about a request that did not fail for it.
      type: object
      properties:
        warning: {type: string}
        source: {type: string, description: 'The field, the parameter or the route that it is about.'}
        description: {type: string}
    warnings: {type: array, items: {$ref: '#/components/schemas/warning'}}

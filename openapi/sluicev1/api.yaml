openapi: 3.0.3
info:
  title: Sluice
  version: v1
paths: {}
components:
  schemas:
    Limit:
      description: A number, or "unlimited". Absent where it is not set.
      x-go-type: limit.Limit
      x-go-type-import: {path: sluice/internal/limit}
      oneOf:
        - {type: integer, format: int64, minimum: 0}
        - {type: string, enum: [unlimited]}

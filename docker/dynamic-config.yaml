# The defaults hold each step of a chain at 100 ms, and stretch a short timer to a second.
history.transferProcessorMaxPollRPS:
  - value: 10000
history.timerProcessorMaxTimeShift:
  - value: 50ms
system.enableActivityEagerExecution:
  - value: true
# The command line asks which workers are alive.
frontend.WorkerHeartbeatsEnabled:
  - value: true
frontend.ListWorkersEnabled:
  - value: true
# PostgreSQL holds ids of up to 255 characters.
limit.maxIDLength:
  - value: 255

# Map, find a failure, and kill a job, through the Slurm template that batchtools ships.
library(batchtools)

registry <- makeRegistry("registry", conf.file = NA)
registry$cluster.functions <- makeClusterFunctionsSlurm("slurm-simple", scheduler.latency = 0, fs.latency = 5)
registry$default.resources <- list(walltime = 600, memory = 500, ncpus = 1)

batchMap(function(n) if (n == 4) stop("four") else if (n == 5) Sys.sleep(300) else n^2, n = 1:5)
submitJobs(data.frame(job.id = 1:3, chunk = 1), resources = list(chunks.as.arrayjobs = TRUE))
submitJobs(4:5)
stopifnot(waitForJobs(1:3, sleep = 1), !waitForJobs(4, sleep = 1))
stopifnot(unlist(reduceResultsList(1:3)) == c(1, 4, 9), findErrors()$job.id == 4)

while (!5 %in% findRunning()$job.id) Sys.sleep(0.2)
stopifnot(killJobs(5)$killed)
while (nrow(findOnSystem()) > 0) Sys.sleep(0.2)

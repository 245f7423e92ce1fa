package main

var commands = []command{
	{"migrate", "Bring the database's schema up to date.", runMigrate},
	{"hardware", "Print this machine as a line for slurm.conf, or how tasks would be bound on it.", runHardware},
}

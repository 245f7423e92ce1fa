package main

var commands = []command{
	{"migrate", "Bring the database's schema up to date.", runMigrate},
}

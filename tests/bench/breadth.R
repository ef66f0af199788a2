# Prints the seconds that one call takes on a file of answers, x. Reading the file is not counted.
# Usage: Rscript breadth.R FILE CALL
suppressMessages({ library(mirt); library(TAM) })
file <- commandArgs(TRUE)[1]
x <- read.csv(file)
invisible(capture.output(seconds <- system.time(eval(str2lang(commandArgs(TRUE)[2])))[3]))
cat(seconds)

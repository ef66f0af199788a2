# Plain EM for the unpenalized two-class model of the study regularized-mixture, with its prior, from the
# generating values. It shows how the errors grow as EM nears the maximum. It shares no code with Ogive.
# Usage: Rscript path_em.R PEOPLE DIF REPLICATIONS
args <- as.numeric(commandArgs(TRUE)); n <- args[1]
effect <- replace(numeric(20), c(6, 8, 11, 17), args[2] * c(1, 1, -1, 1))
truth <- seq(-2, 2, length = 20) + outer(effect, c(-0.5, 0.5))
node <- seq(-6, 6, length = 41); shown <- c(10, 30, 100, 300, 1000)

one_replication <- function(seed) {
  set.seed(seed)
  class <- 1 + (runif(n) < 0.3)
  x <- 1 * (matrix(runif(20 * n), n) < plogis(rnorm(n, c(0, 0.5)[class], c(1, 0.8)[class]) - t(truth)[class, ]))
  score <- rowSums(x) + 1; counted <- cbind(x, outer(score, 1:21, "==")); power <- exp(outer(0:20, node))
  b <- truth; mean <- c(0, 0.5); sd <- c(1, 0.8); q <- qlogis(0.3); rows <- NULL
  for (iteration in 1:max(shown)) {
    right <- lapply(1:2, function(g) plogis(outer(node, b[, g], "-")))
    joint <- lapply(1:2, function(g) power * rep(dnorm(node, mean[g], sd[g]) * exp(rowSums(log1p(-right[[g]]))), each = 21))
    second <- plogis(q + log(rowSums(joint[[2]]) / rowSums(joint[[1]]))[score] + x %*% (b[, 1] - b[, 2]))
    totals <- crossprod(counted, cbind(1 - second, second))
    for (g in 1:2) {
      mass <- colSums(joint[[g]] / rowSums(joint[[g]]) * totals[21:41, g])
      b[, g] <- b[, g] + (colSums(mass * right[[g]]) - totals[1:20, g]) / colSums(mass * right[[g]] * (1 - right[[g]]))
      if (g == 2) mean[g] <- weighted.mean(node, mass)
      sd[g] <- sqrt(weighted.mean((node - mean[g])^2, mass))
    }
    q <- q + (sum(second) - n * plogis(q) - (q + 0.7) / 0.4^2) / (n * dlogis(q) + 1 / 0.4^2)
    if (!iteration %in% shown) next
    shift <- sort(b[, 2] - b[, 1])[10]; error <- b[, 2] - b[, 1] - shift - effect
    rows <- rbind(rows, c(mean(error[effect == 0]^2), mean(error[effect != 0]^2), (mean[2] - shift - 0.5)^2,
                          (plogis(q) - 0.3)^2, 100 * mean(abs(error[effect == 0]) > 3.7 * 0.05)))
  }
  rows
}

average <- Reduce(`+`, lapply(seq_len(args[3]), one_replication)) / args[3]
dimnames(average) <- list(iterations = shown, c("e_nodif", "e_dif", "mu2", "p2", "type1"))
print(round(cbind(sqrt(average[, 1:4]), type1 = average[, 5]), 3))

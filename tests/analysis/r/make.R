# Writes data.csv and expected.json: R's answers for awkward formulas on made-up data. Run here: Rscript make.R
invisible(Sys.setlocale("LC_COLLATE", "C"))
set.seed(1)
n <- 60
d <- data.frame(x = round(runif(n, 1, 9), 2), z = round(rnorm(n), 2), a = sample(c("lo", "Hi", "mid"), n, TRUE),
                b = sample(c("u", "v"), n, TRUE), k = sample(c(2, 10, 30), n, TRUE), flag = runif(n) > 0.5,
                year = sample(1990:2020, n, TRUE), w = sample(0:4, n, TRUE), lambda = round(rexp(n), 2),
                trials = sample(0:9, n, TRUE), exposure = sample(1:20, n, TRUE))
d$y <- round(5 + d$x + d$z^2 + (d$a == "Hi") + rnorm(n), 2)
d$sum.xz <- d$x + d$z
d$gap <- replace(round(rnorm(n), 2), c(3, 17, 40), NA)
d$rare <- replace(d$b, c(3, 9), c("a-lost", "lone"))
d$nested <- ifelse(d$a == "lo", "u", d$b)
d$sick <- ifelse(runif(n) < plogis(d$z), "yes", "no")
d$hits <- rbinom(n, d$trials, plogis(d$z / 2))
d$count <- rpois(n, d$exposure * exp(d$z / 3) / 4)
d$`größe cm` <- round(rnorm(n, 170, 9))
d$class <- replace(sample(c("I", "II", "III"), n, TRUE), 5, NA)
write.csv(d, "data.csv", row.names = FALSE, na = "", quote = FALSE, fileEncoding = "UTF-8")
d <- read.csv("data.csv", na.strings = "", stringsAsFactors = TRUE, check.names = FALSE, encoding = "UTF-8")

cases <- character()
array <- function(x) {
  items <- if (is.character(x)) paste0('"', gsub('"', '\\\\"', x), '"') else ifelse(is.finite(x), sprintf("%.12g", x), "null")
  paste0("[", paste(items, collapse = ","), "]")
}
case <- function(formula, family = "", weights = "") {
  d$.w <- if (nzchar(weights)) eval(str2lang(weights), d) else rep(1, n)
  f <- as.formula(formula)
  if (family == "") {
    m <- lm(f, d, weights = .w)
  } else {
    kind <- if (family == "poisson") poisson() else binomial(family)
    m <- NULL  # restarted, since glm() takes standard errors from the weights of the iteration before
    for (i in 1:20) m <- glm(f, kind, d, weights = .w, start = if (i > 1) replace(coef(m), is.na(coef(m)), 0))
  }
  s <- summary(m)
  table <- coef(s)[match(names(coef(m)), rownames(coef(s))), , drop = FALSE]
  h <- hatvalues(m)
  values <- list(case = c(formula, family, weights), terms = names(coef(m)), coef = table[, 1], se = table[, 2],
                 p_value = table[, 4], n = nobs(m), aic = AIC(m), sigma = c(s$sigma, NA)[1], r2 = c(s$r.squared, NA)[1],
                 rows = as.integer(names(h)) - 1, leverage = h, cooks_distance = cooks.distance(m))
  cases <<- c(cases, paste0("{", paste0('"', names(values), '":', vapply(values, array, ""), collapse = ","), "}"))
}

case("y ~ a * b * x")
case("y ~ 0 + a:b + factor(k):z")
case("y ~ a:b")
case("y ~ a * nested")
case("y ~ x + z + sum.xz + lambda")
case("y ~ rare + gap")
case("log(y + 1) ~ poly(x, 3) * b + gap + offset(z / 10)")
case("y ~ year + I(year^2) + flag")
case("y ~ `größe cm` * class - 1")
case("y ~ a / x + scale(z)", weights = "w")
case("y ~ 0 + x + offset(z)", weights = "1 / x^2")
case("y ~ 1")
case("y ~ (x + z + ordered(k))^2 + cut(lambda, 3)")
case("y ~ poly(x, z, degree = 2)")
case("sqrt(y) ~ interaction(a, b) + I(x > 5 & flag)")
case("y ~ (x > 5) * z + (a == 'lo'):lambda")
case("y ~ poly(year, 9)")
case("sick ~ z * b + class", "logit")
case("I(y > 11) ~ z + factor(k) + gap", "probit", "w")
case("cbind(hits, trials - hits) ~ z + a", "logit")
case("flag ~ 0 + x + z + sum.xz + a", "probit")
case("count ~ z + a * nested + offset(log(exposure))", "poisson")
case("count ~ poly(z, 2) + log(exposure)", "poisson", "lambda")
writeLines(c("[", paste(cases, collapse = ",\n"), "]"), "expected.json", useBytes = TRUE)

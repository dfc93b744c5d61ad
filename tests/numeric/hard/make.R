# Awkward synthetic data, and R's answers for it. Run in this folder: Rscript make.R PATH/TO/reference/r/make.R
# The file named supplies the topics and the JSON writer; the topics below are added to them.
script <- readLines(commandArgs(TRUE)[1])
eval(parse(text = script[seq_len(grep("^## ---- data", script))]))

plain_lm <- topics$lm
topics$lm <- function(d, formula, weights = NULL) {
  found <- plain_lm(d, formula, weights)
  if (!grepl("offset", formula)) return(found)
  # summary.lm of R 4.2 counts the offset as explained, so its F is no test. Take the one from anova.
  a <- anova(fit(d, sub("x + ", "", formula, fixed = TRUE), weights), fit(d, formula, weights))
  modifyList(found, list(f = a$F[2], f_p = a$`Pr(>F)`[2]))
}
topics$reml <- function(d, formula) lapply(reml(d, formula), round, 12)
topics$deletion <- function(d, formula, weights = NULL) {
  m <- fit(positive(d, weights), formula, weights)
  list(dfbetas = dfbetas(m), covratio = covratio(m))
}
topics$breusch_pagan <- function(d, formula) {
  test <- lmtest::bptest(fit(d, formula), update(as.formula(formula), NULL ~ . + 1), data = d[names(resid(fit(d, formula))), ])
  list(statistic = test$statistic, p = test$p.value)
}
topics$glm_more <- function(d, formula, reduced, link, weights = NULL) {
  family <- if (link == "log") poisson() else binomial(link)
  at <- function(f, start = NULL)
    do.call(glm, list(as.formula(f), family, d, weights = if (!is.null(weights)) d[[weights]], start = start, epsilon = 1e-14))
  m <- at(formula)
  for (i in 1:25) m <- at(formula, coef(m))
  list(coef = coef(m), se = sqrt(diag(vcov(m))), deviance = m$deviance, null_deviance = m$null.deviance, aic = AIC(m),
       hat = hatvalues(m), rstandard = rstandard(m), rstudent = rstudent(m), cooks = cooks.distance(m),
       HC3 = sandwich::vcovHC(m, "HC3"), p = anova(at(reduced), m, test = "Chisq")$`Pr(>Chi)`[2])
}
topics$twoway <- function(d, formula, type) {
  found <- if (type == 1) topics$anova_sequential(d, formula) else topics$anova_marginal(d, formula, type)
  lapply(found, `[`, found$terms != "(Intercept)")
}
topics$ar1_gaps <- function(d, formula, method) {
  d$time <- seq_len(nrow(d))
  at <- function(r) nlme::gls(as.formula(formula), na.omit(d[c(all.vars(as.formula(formula)), "time")]),
                              nlme::corARMA(r, ~time, p = 1, fixed = TRUE), method = method)
  rho <- optimize(function(r) c(logLik(at(r))), c(-0.99, 0.99), maximum = TRUE, tol = 1e-12)$maximum
  m <- at(rho)
  list(rho = rho, coef = coef(m), se = summary(m)$tTable[, 2], sigma = m$sigma, loglik = c(logLik(m)))
}
topics$kfold <- function(d, formula, folds, weights = NULL) {
  d <- d[names(resid(fit(positive(d, weights), formula, weights))), ]
  e <- xy(d, formula)$y
  for (held in split(seq_along(e), d[[folds]])) e[held] <- e[held] - predict(fit(d[-held, ], formula, weights), d[held, ])
  if (!is.null(weights)) e <- e * sqrt(d[[weights]])
  list(rows = rows(e), errors = e, mse = mean(e^2))
}

set.seed(1)
n <- 30
d <- data.frame(x = round(rnorm(n), 2), z = round(runif(n), 2), dose = sample(5, n, TRUE),
                a = sample(c("p", "q", "r"), n, TRUE), b = sample(c("s", "t"), n, TRUE))
d <- transform(d, y = round(4 + x + z + (a == "q") + rnorm(n), 3), total = x + z, zero = 0, only = +(seq_len(n) == 7),
               tiny = x * 1e-8, huge = z * 1e8, c = ifelse(a == "p", "s", b), lone = replace(a, 3, "u"),
               gappy = replace(z, c(1, 9, 10, 22), NA), w = replace(round(runif(n, 0.2, 3), 1), c(2, 11), 0),
               trials = sample(3:9, n, TRUE), count = rpois(n, exp(1 + x / 2)), hit = rbinom(n, 1, plogis(x)),
               up = round(cumsum(rnorm(n)) + x, 3), down = round(c(arima.sim(list(ar = -0.8), n)) + x, 3))
d <- transform(d, share = rbinom(n, trials, plogis(x)) / trials, holed = replace(y, c(4, 17), NA), skew = round(exp(y), 2),
               near = replace(+(x > 0), which(x == min(x[x > 0.2])), 0), grouped = round(y + 2 * rnorm(5)[dose], 3))
keep("awkward", d, "simulated")

add <- function(topic, id, ...) case(paste(topic, id, sep = "_"), topic, "awkward", ...)
models <- list(aliased = "y ~ x + z + total + zero + b", empty_cell = "y ~ a * c", missing = "holed ~ x + gappy",
               leverage_one = "y ~ x + only", no_intercept = "y ~ 0 + a + x", scales = "y ~ tiny + huge",
               offset = "y ~ x + offset(2 * z)")
for (id in names(models)) for (topic in c("lm", "influence", "anova_sequential")) add(topic, id, formula = models[[id]])
for (topic in c("lm", "influence", "anova_sequential", "robust_cov", "deletion"))
  add(topic, "zero_weights", formula = "y ~ x + gappy", weights = "w")
add("lm", "mean_only", formula = "y ~ 1")
add("lm", "offset_no_intercept", formula = "y ~ 0 + x + offset(z)", weights = "w")
for (id in c("aliased", "missing", "scales")) add("robust_cov", id, formula = models[[id]])
for (id in c("missing", "no_intercept", "leverage_one")) add("durbin_watson", id, formula = models[[id]], rtol = 1e-6)
add("durbin_watson", "negative", formula = "down ~ x", rtol = 1e-5)
add("autocorrelation", "no_intercept", formula = "up ~ 0 + x", lags = 8, fitdf = 1)
add("breusch_pagan", "skewed", formula = "skew ~ x + a")
add("breusch_pagan", "aliased", formula = "skew ~ x + z + total + gappy")
add("breusch_pagan", "no_intercept", formula = "skew ~ 0 + x + z")
add("vif", "missing", formula = "holed ~ tiny + gappy + dose")
add("predict", "aliased", formula = "y ~ x + z + total", new = list(x = c(1, 9), z = c(2, 1), total = c(3, 0)))
add("predict", "offset", formula = models$offset, new = list(x = c(1, 9), z = c(2, 1)))
add("predict", "scales", formula = models$scales, weights = "w", new = list(tiny = c(0, 1e-7), huge = c(1e7, 1)), new_weights = c(2, 3))
add("anova_marginal", "three_factors", formula = "y ~ a * b + x * b", type = 2)
add("anova_marginal", "empty_cell", formula = models$empty_cell, type = 2)
add("anova_marginal", "unbalanced", formula = "y ~ a * b", type = 3)
add("anova_sequential", "wholly_aliased", formula = "y ~ x + tiny + z")
add("anova_nested", "aliased", reduced = "y ~ total", full = models$aliased)
add("anova_nested", "offset", reduced = "y ~ offset(x)", full = "y ~ x + gappy")
add("lack_of_fit", "polynomial", formula = "holed ~ poly(dose, 2)", groups = list("dose"))
add("lack_of_fit", "finer", formula = "y ~ dose", groups = list("dose", "b"))
add("anova_oneway", "singleton", response = "holed", group = "lone")
add("random_oneway", "negative", response = "z", group = "lone")
for (type in 1:3) add("twoway", type, formula = "holed ~ a * b", type = type)
for (type in 1:2) add("twoway", paste0("empty_", type), formula = "y ~ a * c", type = type)
add("twoway", "additive", formula = "y ~ a + c", type = 3)
add("reml", "unbalanced", formula = "grouped ~ x + (1 | dose)", factors = "dose", rtol = 1e-5)
add("reml", "crossed", formula = "grouped ~ gappy + x + (1 | dose) + (1 | a)", factors = "dose", rtol = 1e-5)
add("reml", "boundary", formula = "z ~ 1 + (1 | lone)", rtol = 1e-5)
add("t_test", "welch", kind = "welch", response = "holed", group = "b", levels = c("t", "s"), mu = 1, alternative = "greater", level = 0.9)
add("t_test", "singleton", kind = "pooled", response = "y", group = "lone", levels = c("u", "p"))
add("boxcox", "log", formula = "skew ~ x + gappy + a", lambdas = c(-1, 0, 1e-9, 1), rtol = 1e-6)
add("boxcox", "scales", formula = "I(y * 1e12) ~ tiny + huge + total", lambdas = c(-2, 2), rtol = 1e-6)
for (method in c("ML", "REML")) {
  for (y in c("up", "down")) add("gls_ar1", paste(y, method, sep = "_"), formula = paste(y, "~ x"), method = method, rtol = 1e-5)
  add("ar1_gaps", method, formula = "down ~ x + gappy", method = method, rtol = 1e-5)
}
add("gls_ar1", "known", formula = "up ~ tiny + z", rho = -0.99, method = "ML")
add("gls", "aliased", formula = "y ~ x + z + total", toeplitz = c(2, -0.7, 0.2))
for (link in c("logit", "probit")) {
  add("glm", paste0(link, "_near_separation"), formula = "near ~ x", link = link, rtol = 1e-7)
  add("glm", paste0(link, "_scales"), formula = "hit ~ tiny + huge + gappy", link = link, rtol = 1e-7)
  add("glm_more", link, formula = "share ~ x + b", reduced = "share ~ b", link = link, weights = "trials", rtol = 1e-7)
}
add("glm", "offset", formula = "count ~ x + a * c + offset(log(trials))", link = "log", rtol = 1e-7)
add("glm", "no_intercept", formula = "hit ~ 0 + x + z", link = "logit", rtol = 1e-7)
add("glm_more", "poisson", formula = "count ~ x + offset(z)", reduced = "count ~ offset(z)", link = "log", weights = "dose", rtol = 1e-7)
for (id in c("aliased", "empty_cell", "missing", "scales", "offset")) add("loocv", id, formula = models[[id]])
add("kfold", "offset", formula = "holed ~ x + b + offset(z)", folds = "dose")
add("kfold", "zero_weights", formula = "y ~ x + gappy", folds = "dose", weights = "w")
add("permutation_exact", "ties", response = "count", group = "lone", levels = c("p", "r"))
add("permutation_exact", "singleton", response = "holed", group = "lone", levels = c("q", "u"))
for (id in c("aliased", "empty_cell", "leverage_one", "no_intercept", "scales"))
  add("bootstrap", id, formula = models[[id]], indices = draws(6, n, 2))
add("bootstrap", "missing", formula = models$missing, indices = draws(6, 24, 2))
searches <- list(factors = "y ~ a * b + x * b + z + dose", aliased = "y ~ x + z + total + zero + a + up",
                 missing = "holed ~ tiny + huge + gappy + down + a * c", nothing = "up ~ hit + only")
for (id in names(searches)) for (direction in c("forward", "backward")) for (criterion in c("aic", "bic"))
  add("step", paste(id, direction, criterion, sep = "_"), formula = searches[[id]], direction = direction, criterion = criterion)
many <- list(missing = "holed ~ x + gappy + a + up + down + only", scales = "y ~ tiny + huge + dose + up")
for (id in names(many)) {
  add("best_subsets", id, formula = many[[id]])
  add("pca", id, formula = sub("holed ~ x + gappy", "y ~ x", many[[id]], fixed = TRUE), scale = TRUE, components = c(1, 3))
}
many$aliased <- "y ~ x + z + total + dose"
many$wide <- "y ~ factor(trials) * factor(dose) + x"
for (id in names(many)) for (s in c(TRUE, FALSE)) if (!s || id != "wide") {
  label <- paste(id, if (s) "standardized" else "raw", sep = "_")
  # With scales 1e16 apart, the QR behind R's answer loses digits: test_penalties.py has the exact one.
  if (s || id != "scales") add("ridge", label, formula = many[[id]], lambda2 = c(0.01, 3, 1e6), standardize = s)
  if (s || id != "scales") add("elastic_net", label, formula = many[[id]], lambda1 = c(1e3, 20, 2), lambda2 = 0.5, standardize = s, rtol = 1e-7)
  if (id == "missing" || s && id == "scales") add("lasso", label, formula = many[[id]], lambda1 = c(20, 2, 0.01), standardize = s, rtol = 1e-7)
}
power <- function(id, ...) case(paste0("power_t_", id), "power_t", NULL, ..., rtol = 1e-7)
power("delta", n = 6, power = 0.99, sd = 2, sig.level = 0.001, type = "paired", alternative = "two.sided")
power("large", delta = 0.02, power = 0.8, sd = 1, sig.level = 0.05, type = "two.sample", alternative = "two.sided")
power("wrong_way", n = 10, delta = -0.5, sd = 1, sig.level = 0.1, type = "two.sample", alternative = "one.sided")
case("power_f_null", "power_f", NULL, df1 = 2, df2 = 3, ncp = 0, alpha = 0.01, rtol = 1e-7)
writeLines(json(list(R = as.character(getRversion()), cases = cases), 2), "expected.json")

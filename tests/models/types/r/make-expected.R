# Writes rows.csv (simulated) and expected.csv: R's answers for each line of cases.txt. Run it from this folder.
# Needs the packages MASS, lmtest, sandwich and quantreg.
suppressMessages({ library(splines); library(MASS); library(sandwich); library(quantreg) })
set.seed(1)
n <- 240
d <- data.frame(x = round(rnorm(n), 3), z = round(runif(n, 0.1, 3), 3), age = sample(18:37, n, TRUE),
                foot = sample(c("right", "left", "head"), n, TRUE), side = sample(c("home", "away"), n, TRUE),
                round = sample(c(1, 2, 10), n, TRUE), minutes = sample(200:3000, n), team = sprintf("t%02d", rep(1:40, 6)))
d$y <- round(with(d, 1 + x + z * (foot == "left") - (age - 27)^2 / 40 + rt(n, 5) * (0.5 + z / 2)), 3)
d$goals <- rpois(n, exp(0.6 + 0.3 * d$x))
d$shots <- rnbinom(n, size = 4, mu = exp(2.2 + 0.2 * d$x)) + 1
d$scored <- rbinom(n, 1, plogis(d$x - 0.5))
d$share <- round(plogis(d$x / 2 + rnorm(n) - 1), 3)
d$grade <- as.character(cut(d$x + rlogis(n), c(-Inf, -0.5, 0.6, Inf), c("lose", "draw", "win")))
d$w <- sample(0:3, n, TRUE)
d$gappy <- replace(round(d$y + rnorm(n), 3), sample(6:n, 30), NA)
write.csv(d, "rows.csv", row.names = FALSE, quote = FALSE, na = "")
d <- read.csv("rows.csv")
new <- transform(d[1:4, ], x = c(-4, 0.1, 0.7, 5), age = c(15, 25, 31, 44))  # the ends are outside the training range

tight <- glm.control(epsilon = 1e-12, maxit = 200)
glm <- function(...) {  # converged far more tightly than by default
  call <- sys.call(); call[[1]] <- quote(stats::glm)
  if (is.null(call$control)) call$control <- glm.control(epsilon = 1e-13, maxit = 100)
  eval(call)
}
out <- list()
for (line in grep("^#", readLines("cases.txt"), value = TRUE, invert = TRUE)) {
  case <- strsplit(line, " | ", fixed = TRUE)[[1]]
  put <- function(quantity, value) out[[length(out) + 1]] <<- data.frame(
    case = case[1], quantity, values = paste(sprintf("%.10g", as.numeric(value)), collapse = " "))
  fit <- eval(parse(text = case[3]))
  level <- if (grepl("confidence", case[2])) 0.9 else 0.95
  if (inherits(fit, "polr")) {
    put("estimate", c(coef(fit), fit$zeta)); put("std_error", sqrt(diag(vcov(fit))))
    put("log_likelihood", logLik(fit)); put("aic", AIC(fit)); put("bic", BIC(fit))
    next
  }
  put("estimate", coef(fit))
  if (inherits(fit, "rq")) put("std_error", coef(summary(fit, se = "nid"))[, 2])
  if (inherits(fit, c("rq", "rlm"))) next
  is_glm <- inherits(fit, "glm"); is_quasi <- is_glm && grepl("quasi", fit$family$family)
  covariance <- if (length(case) > 3) eval(parse(text = case[4])) else vcov(fit)
  error <- sqrt(diag(covariance))[names(coef(fit))]
  df <- if (is_glm && !is_quasi) Inf else if (grepl("cluster", case[2])) length(unique(eval(parse(text = case[4])[[1]][[3]]))) - 1 else df.residual(fit)
  margin <- qt((1 + level) / 2, df) * error
  put("std_error", error); put("p_value", 2 * pt(-abs(coef(fit) / error), df))
  put("conf_low", coef(fit) - margin); put("conf_high", coef(fit) + margin)
  put("n", nobs(fit)); put("df_residual", df.residual(fit))
  if (!is_quasi) { put("log_likelihood", logLik(fit)); put("aic", AIC(fit)); put("bic", BIC(fit)) }
  s <- summary(fit)
  if (is_glm) {
    put("deviance", fit$deviance)
    if (!inherits(fit, "negbin") || is.null(fit$offset)) put("null_deviance", fit$null.deviance)
    if (is_quasi) put("dispersion", s$dispersion)
    if (inherits(fit, "negbin")) put("theta", fit$theta)
  } else {
    put("sigma", s$sigma); put("r_squared", s$r.squared); put("adj_r_squared", s$adj.r.squared)
    if (!is.null(s$fstatistic)) put("f_statistic", s$fstatistic[1])
    if (is.null(fit$weights) && attr(terms(fit), "intercept") && fit$rank > 1 && !anyNA(coef(fit)))
      put("bp_statistic", lmtest::bptest(fit)$statistic)
  }
  put("residual_q1", quantile(weighted.residuals(fit), 0.25))
  put("leverage", head(hatvalues(fit), 4)); put("std_residual", head(rstandard(fit), 4))
  put("cooks_distance", head(cooks.distance(fit), 4))
  put("normal_quantile", head(qqnorm(rstandard(fit), plot.it = FALSE)$x, 4))
  if (case[1] == "linear_offset") next
  put("predicted", suppressWarnings(predict(fit, new, type = "response")))
  if (length(case) > 3) next
  if (is_glm) {
    p <- suppressWarnings(predict(fit, new, se.fit = TRUE))
    put("confidence", fit$family$linkinv(p$fit + qt(0.975, df) * p$se.fit))
  } else {
    put("confidence", suppressWarnings(predict(fit, new, interval = "confidence", level = level))[, "upr"])
    w <- if (is.null(fit$call$weights)) 1 else eval(fit$call$weights, new)
    if (all(w > 0)) put("prediction", suppressWarnings(predict(fit, new, interval = "prediction", level = level, weights = w))[, "upr"])
  }
}

case <- "functions"
small <- lm(y ~ x + age, d); large <- lm(y ~ x + poly(age, 2) + foot, d)
put("f_test", unlist(anova(small, large)[2, c("F", "Df", "Pr(>F)")]))
put("lr_test", unlist(anova(glm(scored ~ z, binomial, d), glm(scored ~ x * z, binomial, d), test = "LRT")[2, c("Deviance", "Df", "Pr(>Chi)")]))
put("quasi_f_test", unlist(anova(glm(share ~ z, quasipoisson, d), glm(share ~ x + z, quasipoisson, d), test = "F")[2, c("F", "Df", "Pr(>F)")]))
r <- residuals(small)
put("shapiro_wilk", unlist(shapiro.test(r)[c("statistic", "p.value")]))
put("durbin_watson", lmtest::dwtest(small, order.by = d$minutes)$statistic)
put("ljung_box", unlist(Box.test(r[order(d$minutes)], 3, "Ljung")[c("statistic", "p.value")]))
write.csv(do.call(rbind, out), "expected.csv", row.names = FALSE, quote = FALSE)

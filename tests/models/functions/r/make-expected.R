# Writes anova.csv and contrasts.csv: R's answers on the rows of ../../types/r. Run it from this folder.
# Needs the packages car, emmeans, MASS and sandwich.
suppressMessages({ library(splines); library(car); library(emmeans); library(MASS); library(sandwich) })
d <- read.csv("../../types/r/rows.csv")
d$grade <- factor(d$grade, c("lose", "draw", "win"))
tight <- glm.control(epsilon = 1e-13, maxit = 100)

tests <- list()
whole_terms <- function(model, fit, ...) {
  table <- Anova(fit, type = 2, ...)
  table <- table[rownames(table) != "Residuals", ]
  statistic <- table[[grep("^(F|F value|Chisq)$", names(table))]]
  tests[[model]] <<- data.frame(model, df = table$Df, statistic, p_value = table[[ncol(table)]])
}
pairs_found <- list()
level_pairs <- function(model, arguments, fit, factor, ...) {
  found <- pairs(emmeans(fit, factor, ...))
  plain <- summary(found, infer = TRUE, adjust = "none")
  pairs_found[[paste(model, arguments)]] <<- data.frame(
    model, arguments, estimate = plain$estimate, std_error = plain$SE, p_value = plain$p.value,
    p_adjusted = summary(found, adjust = "holm")$p.value, conf_low = plain[[5]], conf_high = plain[[6]])
}

model <- "ols('y ~ ns(age, 4) + foot * z + side')"
fit <- lm(y ~ ns(age, 4) + foot * z + side, d)
whole_terms(model, fit)
level_pairs(model, "'side'", fit, "side")
level_pairs(model, "'foot', at := {'z': 2}", fit, "foot", at = list(z = 2))

model <- "ols('y ~ foot * side * x', weights := 'minutes')"
fit <- lm(y ~ foot * side * x, d, weights = minutes)
whole_terms(model, fit)
level_pairs(model, "'foot', at := {'x': -1, 'side': 'home'}", fit, "foot", at = list(x = -1, side = "home"))

model <- "ols('y ~ x + team', se := 'HC3')"
fit <- lm(y ~ x + team, d)
whole_terms(model, fit, white.adjust = "hc3")

model <- "ols('y ~ 0 + foot + x')"
fit <- lm(y ~ 0 + foot + x, d)
whole_terms(model, fit)
level_pairs(model, "'foot'", fit, "foot")

model <- "logistic('scored ~ poly(x, 2) + foot + factor(round)', cluster := 'team')"
fit <- glm(scored ~ poly(x, 2) + foot + factor(round), binomial, d, control = tight)
whole_terms(model, fit, test.statistic = "Wald", vcov. = vcovCL(fit, ~team))
level_pairs(model, "'round'", fit, "round", vcov. = vcovCL(fit, ~team))

model <- "poisson('goals ~ x * side + foot + offset(log(minutes))')"
fit <- glm(goals ~ x * side + foot + offset(log(minutes)), poisson, d, control = tight)
whole_terms(model, fit, test.statistic = "Wald")
level_pairs(model, "'FOOT'", fit, "foot")

model <- "ordered_logistic('grade ~ x + foot', levels := ['lose', 'draw', 'win'])"
fit <- polr(grade ~ x + foot, d, Hess = TRUE, control = list(reltol = 1e-15))
level_pairs(model, "'foot'", fit, "foot")

write.csv(do.call(rbind, tests), "anova.csv", row.names = FALSE)
write.csv(do.call(rbind, pairs_found), "contrasts.csv", row.names = FALSE)

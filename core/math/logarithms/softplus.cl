// log(1 + exp(x)), as max(x, 0) + log(1 + exp(-|x|)).

FUNCTION F FN(softplus)(F x) { return (x < K(0.0) ? K(0.0) : x) + FN(tame_log1p)(FN(exp)(-fabs(x))); }

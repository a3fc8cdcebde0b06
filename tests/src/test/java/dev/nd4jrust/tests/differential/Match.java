package dev.nd4jrust.tests.differential;

import java.util.function.DoublePredicate;
import java.util.function.Supplier;
import org.nd4j.linalg.indexing.conditions.Condition;
import org.nd4j.linalg.indexing.conditions.Conditions;

/** ND4J's conditions, each with what it means. Unlike a {@link Condition}, these can cross between JVMs. */
enum Match {
    EQUAL(() -> Conditions.equals(1), x -> x == 1),
    NOT_EQUAL(() -> Conditions.notEquals(1), x -> x != 1),
    LESS(() -> Conditions.lessThan(1), x -> x < 1),
    GREATER(() -> Conditions.greaterThan(1), x -> x > 1),
    AT_MOST(() -> Conditions.lessThanOrEqual(1), x -> x <= 1),
    AT_LEAST(() -> Conditions.greaterThanOrEqual(1), x -> x >= 1),
    SMALLER(() -> Conditions.absLessThan(1), x -> Math.abs(x) < 1),
    LARGER(() -> Conditions.absGreaterThan(1), x -> Math.abs(x) > 1),
    NO_LARGER(() -> Conditions.absLessThanOrEqual(1), x -> Math.abs(x) <= 1),
    NO_SMALLER(() -> Conditions.absGreaterThanOrEqual(1), x -> Math.abs(x) >= 1),
    INFINITE(Conditions::isInfinite, Double::isInfinite),
    NAN(Conditions::isNan, Double::isNaN),
    FINITE(Conditions::isFinite, Double::isFinite),
    NOT_FINITE(Conditions::notFinite, x -> !Double.isFinite(x));

    private final Supplier<Condition> condition;
    private final DoublePredicate meaning;

    Match(Supplier<Condition> condition, DoublePredicate meaning) {
        this.condition = condition;
        this.meaning = meaning;
    }

    Condition condition() {
        return condition.get();
    }

    boolean holds(double x) {
        return meaning.test(x);
    }
}

package dev.nd4jrust.random;

/** The two words that determine a counter-based generator's draws. An op reads them and hands them back advanced. */
public interface RandomState {
    /** Returns the word that the seed sets and draws leave alone. */
    long rootState();

    /** Returns the word that advances after each op or draw. */
    long nodeState();

    /** Replaces both words. */
    void setStates(long rootState, long nodeState);
}

"""Every stated limit. Input beyond one is refused before any work is done."""

MAX_COUNT = 1e9
MIN_RATIO = 1e-6
MAX_RATIO = 1e6
MIN_DISPERSION = 0.01
MAX_DISPERSION = 1000
MIN_ERROR_RATE = 9.8e-10  # 1 - level; six sigma on one side is 9.87e-10

MAX_SCENARIOS = 1_000_000
MAX_REPLICATES = 10_000_000_000
MAX_TABLE_ROWS = 50_000_000  # intervals held at once for one method
MAX_PROOF_ROWS = 15_000_000  # outcomes in the table of a worst-case proof
MAX_PROOF_TERMS = 500_000_000_000  # outcomes times interpolation nodes, over all the blocks of a proof
MAX_BOUND_TERMS = 30_000_000  # outcomes times scenarios in one programme of a length bound
MAX_TUNED_VALUES = 10_000  # listed for an option, each of which takes a proof
MAX_SENSITIVITY_SECONDS = 600  # predicted, for one method's limits at one level, or for its discoveries
MAX_FILE_BYTES = 200_000_000
MAX_JOBS = 1024  # local worker processes
MAX_SPEC_LENGTH = 100_000

MAX_NEYMAN_COUNT = 1000  # for optimal too, and for its q_max and b_max
MAX_OPTIMAL_TRIALS = 1_000_000  # for one proportion
MAX_OPTIMAL_TRIALS_IN_ALL = 100_000_000  # over the distinct n of one call, each of which needs a table
MAX_OPTIMAL_GROUP = 200  # trials in each group, for a difference
MAX_OPTIMAL_GROUPS_IN_ALL = 10_000  # n1 + n2, over the distinct pairs of sizes of one call
MAX_EXACT_TEST_TRIALS = 5000  # in a group, for chan-zhang and agresti-min
MAX_EXACT_SECONDS = 300  # predicted from the counts, for one call of buehler or an exact test on two groups
MAX_FELDMAN_COUSINS_COUNT = 10_000_000
MAX_SUMMED_CLS_COUNT = 500_000  # for cls(asymptotic=False) with a measured background
MAX_IM_DRAWS = 10_000_000
MAX_NUTS_DRAWS = 1_000_000
MIN_PRIOR_SHAPE = 1e-6
MAX_PRIOR_SHAPE = 1e15
MAX_PRIOR_RATE = 1e15
MAX_EARLIER_COUNTS = 100_000
MAX_HISTOGRAM_BINS = 200
MAX_PRIOR_VALLEYS = 400  # of a prior function, in q or in b, for quadrature
MAX_COM_POISSON_COUNT = 1000  # in a PyMC regression: each gradient sums a normalizer for each observation
MAX_REGRESSION_TERMS = 20_000_000  # probabilities listed for the count laws of one regression scenario

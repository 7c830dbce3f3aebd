// Syndromes, solver, backward search and output, with no pipeline register that the clock can do without.
// The RAMs' output registers hold each block's constants and the offered beat, and all enables are clock
// gates. The last beat is never searched: the shape of the basis gives its vote, and the output re-encodes
// it. The price is a long path through the search and through Forney's formula.
// Beat i is the point x = alpha^-(n-1-i), but the first is infinity and the last is 0.
module reed_solomon_decoder #(
  parameter int M    = 4,
  parameter int POLY = 19,
  parameter int R    = 6
) (
  input  logic                 clk,
  input  logic                 rst,
  input  logic                 s_axis_tvalid,
  output logic                 s_axis_tready,
  input  logic [2*M-1:0]       s_axis_tdata,
  input  logic                 s_axis_tlast,
  input  logic [5:0]           s_axis_tuser,
  output logic                 m_axis_tvalid,
  input  logic                 m_axis_tready,
  output logic [2*M-1:0]       m_axis_tdata,
  output logic                 m_axis_tlast,
  output logic [3:0]           m_axis_tuser,
  output logic                 ram0_we,
  output logic [M+1:0]         ram0_waddr,
  output logic [2*M:0]         ram0_wdata,
  output logic                 ram0_re,
  output logic [M+1:0]         ram0_raddr,
  input  logic [2*M:0]         ram0_rdata,
  output logic                 ram1_we,
  output logic [M+1:0]         ram1_waddr,
  output logic [16*M+3:0]      ram1_wdata,
  output logic                 ram1_re,
  output logic [M+1:0]         ram1_raddr,
  input  logic [16*M+3:0]      ram1_rdata,
  output logic                 ram2_we,
  output logic [4:0]           ram2_waddr,
  output logic [9*M*(R+2)-1:0] ram2_wdata,
  output logic                 ram2_re,
  output logic [4:0]           ram2_raddr,
  input  logic [9*M*(R+2)-1:0] ram2_rdata
);
  localparam int Q = 1 << M;
  localparam int E = (2 * R + 1) / 3;  // the most wrong beats
  localparam int EW = $clog2(E + 1);
  localparam int VW = $clog2(E);       // votes: a count of E is never read back
  localparam int RW = $clog2(R + 2);   // checks, and erasures, whose count saturates
  localparam int AW = M + 2;
  localparam int P = R * M;
  localparam int L = E * M;
  localparam int ROW = L + 2 * P;      // {evaluator 1, evaluator 0, locator without its constant term}
  localparam int PAIRS = (M + 1) / 2;
  localparam logic [M-1:0] ONE = 1;

  function automatic logic [M-1:0] times_alpha(input logic [M-1:0] a);
    times_alpha = (a << 1) ^ (M'(POLY) & {M{a[M-1]}});
  endfunction

  function automatic logic [M-1:0] multiply(input logic [M-1:0] a, input logic [M-1:0] b);
    integer i;
    multiply = '0;
    for (i = 0; i < M; i = i + 1) begin
      multiply = multiply ^ (a & {M{b[i]}});
      a = times_alpha(a);
    end
  endfunction

  function automatic logic [Q*M-1:0] power_table(input logic [M-1:0] power);
    integer k;
    for (k = 0; k < Q; k = k + 1) begin
      power_table[k*M+:M] = power;
      power = times_alpha(power);
    end
  endfunction

  localparam logic [Q*M-1:0] POWERS = power_table(ONE);

  // One truth table for each bit of the inverse. The inverse of 0 is 0.
  function automatic logic [Q*M-1:0] inverse_table(input logic [Q*M-1:0] powers);
    integer k, b;
    inverse_table = '0;
    for (k = 0; k < Q - 1; k = k + 1)
      for (b = 0; b < M; b = b + 1) inverse_table[b*Q+powers[k*M+:M]] = powers[(Q-1-k)*M+b];
  endfunction

  localparam logic [Q*M-1:0] INVERSES = inverse_table(POWERS);

  function automatic logic [M-1:0] invert(input logic [M-1:0] a);
    integer b;
    logic [Q-1:0] truth;
    for (b = 0; b < M; b = b + 1) begin
      truth = INVERSES[b*Q+:Q];
      invert[b] = truth[a];
    end
  endfunction

  // A factor that many products share is recoded once. Of each two bits of the other operand, a bit of
  // the product then selects one, the other or their sum, which takes a single and-or gate.
  function automatic logic [3*PAIRS*M-1:0] recode(input logic [M-1:0] a);
    integer p;
    logic [M-1:0] b;
    for (p = 0; p < PAIRS; p = p + 1) begin
      b = times_alpha(a);
      recode[3*p*M+:3*M] = {a & b, ~a & b, a & ~b};
      a = times_alpha(b);
    end
  endfunction

  function automatic logic [M-1:0] scale(input logic [3*PAIRS*M-1:0] code, input logic [M:0] b);
    integer p;
    scale = '0;
    for (p = 0; p < PAIRS; p = p + 1)
      scale = scale ^ (code[3*p*M+:M] & {M{b[2*p]}} | code[(3*p+1)*M+:M] & {M{b[2*p+1]}}
                       | code[(3*p+2)*M+:M] & {M{b[2*p] ^ b[2*p+1]}});
  endfunction

  // ---- Input. For each lane: the erasure locator, and its product with the syndrome.
  logic [AW-1:0] write_address_q, read_address_q;
  logic          first_q, whole_q;
  logic [RW-1:0] in_checks_q;
  logic [1:0]    in_last_erased_q;
  wire [2*P-1:0]  in_syndromes, in_erasures;
  wire [2*RW-1:0] in_counts;  // without the last beat
  wire            solver_free, input_clk, header_clk;

  wire [AW-1:0] next_write_address = write_address_q + 1'b1;
  wire take = s_axis_tvalid && s_axis_tready;

  assign s_axis_tready = (!whole_q || solver_free) && next_write_address != read_address_q;
  assign ram0_we = take;
  assign ram0_waddr = write_address_q;
  assign ram0_wdata = {s_axis_tlast, s_axis_tdata};

  clock_gate input_gate (clk, take || rst, input_clk);
  clock_gate header_gate (clk, take && first_q, header_clk);

  always_ff @(posedge clk) whole_q <= !rst && (take && s_axis_tlast || whole_q && !solver_free);
  always_ff @(posedge header_clk) in_checks_q <= s_axis_tuser[2+:RW];
  always_ff @(posedge input_clk) begin
    write_address_q <= rst ? '0 : next_write_address;
    first_q <= rst || s_axis_tlast;
    in_last_erased_q <= s_axis_tuser[1:0];
  end

  for (genvar lane = 0; lane < 2; lane++) begin : g_input
    logic [RW-1:0] count_q;
    logic [P-1:0]  syndrome_q, erasures_q;
    wire [P-1:0]   syndrome_d, erasures_d;
    wire [M-1:0]   symbol = s_axis_tdata[lane*M+:M];
    wire           grows = s_axis_tuser[lane] && !s_axis_tlast;
    wire [3*PAIRS*M-1:0] code = recode(symbol);
    wire count_clk;

    for (genvar k = 0; k < R; k++) begin : g_term
      // `erasures` is coefficient k + 1. `quotient` is coefficient k of the locator over 1 + x.
      wire [M-1:0] erasures = multiply(erasures_q[k*M+:M], POWERS[(k+1)*M+:M]);
      wire [M-1:0] below, quotient, sum;
      if (k == 0) begin : g_lowest
        assign below = ONE;
        assign quotient = ONE;
        assign sum = syndrome_q[0+:M] & {M{!first_q}} ^ symbol & {M{!s_axis_tlast}};
        assign syndrome_d[0+:M] = sum;
      end else begin : g_higher
        wire [M-1:0] weight = s_axis_tlast ? POWERS[k*M+:M] & {M{in_checks_q == RW'(k + 1)}} : quotient;
        assign below = g_term[k-1].erasures;
        assign quotient = g_term[k-1].quotient ^ below;
        assign sum = multiply(syndrome_q[k*M+:M], POWERS[k*M+:M]) ^ scale(code, {1'b0, weight});
        assign syndrome_d[k*M+:M] = (sum ^ g_term[k-1].sum & {M{grows}}) & {M{!first_q}};
      end
      assign erasures_d[k*M+:M] = (erasures ^ below & {M{grows}}) & {M{!first_q}};
    end

    clock_gate count_gate (clk, take && (first_q || grows && count_q != '1), count_clk);

    always_ff @(posedge count_clk) count_q <= first_q ? RW'(grows) : count_q + 1'b1;
    always_ff @(posedge input_clk) begin
      syndrome_q <= syndrome_d;
      erasures_q <= erasures_d;
    end

    assign in_syndromes[lane*P+:P] = syndrome_q;
    assign in_erasures[lane*P+:P] = erasures_q;
    assign in_counts[lane*RW+:RW] = count_q;
  end

  // ---- Solver. Three rows form a reduced basis, and each cycle adds one check of one lane. That lane's
  // auxiliary row is `near`, and the other's is `far`. A lane whose last symbol is erased has one check
  // fewer, and goes second. An auxiliary row is 0 while its inverse discrepancy is.
  logic               solving_q, solved_q;
  logic [M-2:0]       tail_q, head_q;
  logic [RW:0]        step_q;
  logic [RW-1:0]      checks_q;
  logic [1:0]         last_erased_q;
  logic [ROW-1:0]     near_q, far_q;
  logic signed [RW:0] row_degree_q, near_degree_q, far_degree_q;
  logic [M-1:0]       near_inverse_q, far_inverse_q, discrepancy;
  wire [ROW-1:0]      row;
  wire                load_clk, step_clk, row_clk, near_clk, far_clk, tail_clk;

  wire [M-2:0] next_tail = tail_q + 1'b1;
  wire [RW:0]  next_step = step_q + 1'b1;
  wire loads = whole_q && solver_free;
  wire last_step = next_step == {checks_q, 1'b0} - (RW + 1)'({&last_erased_q, ^last_erased_q});
  wire step_lane = step_q[0] ^ last_erased_q[0];
  assign solver_free = !solving_q && !solved_q && next_tail != head_q;

  always @* begin : pick
    integer k;
    discrepancy = '0;
    for (k = 0; k < R; k = k + 1)
      discrepancy = discrepancy | row[L+k*M+:M] & {M{step_q[RW:1] == RW'(k) && !step_lane}}
                                | row[L+P+k*M+:M] & {M{step_q[RW:1] == RW'(k) && step_lane}};
  end

  wire row_below_near = row_degree_q < near_degree_q;
  wire swap = discrepancy != '0 && row_below_near;
  wire signed [RW:0] pivot_degree = swap ? row_degree_q : near_degree_q;
  wire [M-1:0] factor = multiply(discrepancy, near_inverse_q);
  wire [3*PAIRS*M-1:0] factor_code = recode(factor);

  // The locators of least degree are one row, or the pencil of two. Row A leaves through the pivot's
  // multiplexer, and row B is `far`, which skips the last step if the old one is the better.
  wire row_least = (row_below_near || row_degree_q == near_degree_q) && row_degree_q <= far_degree_q;
  wire near_least = !row_below_near && near_degree_q <= far_degree_q;
  wire far_least = far_degree_q <= row_degree_q && far_degree_q <= near_degree_q;
  wire [EW-1:0] degree = row_least ? EW'(row_degree_q) : far_least ? EW'(far_degree_q) : EW'(near_degree_q);
  wire from_row = solved_q ? row_least : swap;
  wire from_near = !from_row && (solved_q ? near_least : near_inverse_q != '0);
  wire [ROW-1:0] pivot = row & {ROW{from_row}} | near_q & {ROW{from_near}};

  clock_gate load_gate (clk, loads, load_clk);
  clock_gate step_gate (clk, loads || solving_q, step_clk);
  clock_gate row_gate (clk, loads || solving_q && discrepancy != '0 && near_inverse_q != '0, row_clk);
  clock_gate near_gate (clk, solving_q, near_clk);
  clock_gate far_gate (clk, solving_q && !(last_step && pivot_degree >= far_degree_q), far_clk);
  clock_gate tail_gate (clk, solved_q || rst, tail_clk);

  for (genvar k = 0; k < ROW; k += M) begin : g_row
    logic [M-1:0] term_q;
    assign row[k+:M] = term_q;
    if (k < L) begin : g_locator
      always_ff @(posedge row_clk)
        term_q <= (term_q ^ scale(factor_code, {1'b0, near_q[k+:M]})) & {M{solving_q}};
    end else if (k == L || k == L + P) begin : g_constant
      always_ff @(posedge load_clk) term_q <= in_syndromes[k-L+:M];
    end else begin : g_evaluator
      always_ff @(posedge row_clk)
        term_q <= solving_q ? term_q ^ scale(factor_code, {1'b0, near_q[k+:M]}) : in_syndromes[k-L+:M];
    end
  end

  wire [2*RW-1:0] ordered_counts = in_last_erased_q[0] ? {in_counts[0+:RW], in_counts[RW+:RW]} : in_counts;

  always_ff @(posedge near_clk) near_q <= far_q;
  always_ff @(posedge far_clk)
    far_q <= {pivot[L+P+:P-M], M'(0), pivot[L+:P-M], M'(0), pivot[0+:L-M], M'(from_row)};
  always_ff @(posedge tail_clk) tail_q <= rst ? '0 : next_tail;
  always_ff @(posedge load_clk) {checks_q, last_erased_q} <= {in_checks_q, in_last_erased_q};
  always_ff @(posedge step_clk) begin
    step_q <= solving_q ? next_step : '0;
    row_degree_q <= !solving_q ? '0 : swap ? near_degree_q : row_degree_q;
    near_degree_q <= solving_q ? far_degree_q : 1'b1 - {1'b0, ordered_counts[0+:RW]};
    far_degree_q <= solving_q ? pivot_degree + 1'b1 : 1'b1 - {1'b0, ordered_counts[RW+:RW]};
    near_inverse_q <= solving_q ? far_inverse_q : '0;
    far_inverse_q <= !solving_q ? '0 : swap ? invert(discrepancy) : near_inverse_q;
  end
  always_ff @(posedge clk) begin
    solving_q <= !rst && (loads || solving_q && !last_step);
    solved_q <= !rst && solving_q && last_step;
  end

  // ---- Queue. A block has two words: the even one for its end and erasures, the odd one for the rest.
  localparam int ENTRY = AW + 3 * RW + 2 * P + 5 + EW + 2 * ROW;
  wire [AW-1:0]   entry_end;
  wire [2*RW-1:0] entry_counts;
  wire [2*P-1:0]  entry_erasures;
  wire [RW-1:0]   checks;
  wire [1:0]      last_erased;
  wire            has_row, has_near, has_far;
  wire [EW-1:0]   wrong;
  wire [2*ROW-1:0] entry_rows;

  assign ram2_we = loads || solved_q;
  assign ram2_waddr = 5'({tail_q, solved_q});
  assign ram2_wdata = {{(9 * M * (R + 2) - ENTRY){1'b0}}, write_address_q, in_counts, in_erasures,
                       checks_q, last_erased_q, row_least, near_least, far_least, degree, far_q, pivot};
  assign {entry_end, entry_counts, entry_erasures, checks, last_erased, has_row, has_near, has_far, wrong,
          entry_rows} = ram2_rdata[ENTRY-1:0];

  // ---- Search, in n slots from the last beat to the first. Slot 0 sees the even word, and all others
  // the odd word. `running_q` marks slots 1 to n - 2, and `at_first_q` slot n - 1.
  logic            slot0_q, slot1_q, running_q, at_first_q, closing_q;
  logic [AW-1:0]   address_q, start_q, end_q;
  logic [2*RW-1:0] counts_q;
  wire             slot0_clk, search_clk, partner_clk, close_clk;

  wire starts = head_q != tail_q && !slot0_q && !running_q;
  wire before_first = running_q && M'(address_q - start_q) == M'(2);
  wire has_partner = has_far || has_row && has_near;
  wire pencil = has_partner && (has_row || has_near);

  assign ram2_re = starts || slot0_q;
  assign ram2_raddr = 5'({head_q, slot0_q});

  clock_gate slot0_gate (clk, slot0_q || rst, slot0_clk);
  clock_gate search_gate (clk, slot0_q || running_q || at_first_q, search_clk);
  clock_gate partner_gate (clk, running_q && has_partner, partner_clk);
  clock_gate close_gate (clk, closing_q || rst, close_clk);

  always_ff @(posedge clk) begin
    slot0_q <= !rst && starts;
    slot1_q <= slot0_q;
    running_q <= !rst && (slot0_q || running_q && !before_first);
    at_first_q <= !rst && before_first;
    closing_q <= !rst && at_first_q;
  end
  always_ff @(posedge slot0_clk) begin
    head_q <= rst ? '0 : head_q + 1'b1;
    end_q <= entry_end;
    counts_q <= entry_counts;
  end
  always_ff @(posedge search_clk) address_q <= (slot0_q ? entry_end : address_q) - 1'b1;
  always_ff @(posedge close_clk) start_q <= rst ? '0 : end_q;

  // {slope, value} from a polynomial's terms. The slope matters only where the value is 0, and there the
  // even and the odd terms have the same sum. At infinity only the top two terms are left.
  function automatic logic [2*M-1:0] evaluate(input logic [P+M-1:0] terms, input logic at_infinity,
                                              input logic odd_top);
    integer k;
    logic [M-1:0] even, odd;
    even = '0;
    odd = '0;
    for (k = 0; k <= R; k = k + 2) even = even ^ terms[k*M+:M];
    for (k = 1; k <= R; k = k + 2) odd = odd ^ terms[k*M+:M];
    evaluate = {odd_top ? even : odd,
                even & {M{!(at_infinity && odd_top)}} ^ odd & {M{!(at_infinity && !odd_top)}}};
  endfunction

  wire [1:0]     erased, overfull;
  wire [2*M-1:0] erasure_factors;

  for (genvar lane = 0; lane < 2; lane++) begin : g_lane
    logic [P-1:0] terms_q;
    wire [RW-1:0] count = counts_q[lane*RW+:RW];
    wire [RW-1:0] own_checks = checks - RW'(last_erased[lane]);
    wire [RW:0]   errata = (RW + 1)'(count) + (RW + 1)'(wrong);
    wire [M-1:0]  slope, value;

    for (genvar k = 0; k < R; k++) begin : g_term
      wire keep = !slot0_q && (!before_first || count <= k + 2);
      always_ff @(posedge search_clk)
        terms_q[k*M+:M] <= multiply(entry_erasures[lane*P+k*M+:M] & {M{slot0_q}}
                                    | terms_q[k*M+:M] & {M{keep}}, POWERS[(Q-2-k)*M+:M]);
    end

    assign {slope, value} = evaluate({terms_q, M'(!at_first_q || count <= 1)}, at_first_q, count[0]);
    assign erased[lane] = value == '0;
    assign erasure_factors[lane*M+:M] = value | slope & {M{erased[lane]}};
    assign overfull[lane] = errata > {1'b0, own_checks};
  end

  // Row A is 0 and row B is 1. Each polynomial has a symbol for each row.
  wire [2*M-1:0] locator, locator_slope, erased_value, erased_slope;
  wire [4*M-1:0] evaluators;

  for (genvar n = 0; n < 2; n++) begin : g_search
    wire [ROW-1:0] terms;
    wire [2*M-1:0] values, slopes;
    wire           used = n == 0 || has_partner;
    wire           row_clk = n == 0 ? search_clk : partner_clk;

    for (genvar k = 0; k < ROW; k += M) begin : g_term
      localparam int LANE = k >= L + P;
      localparam int POWER = k < L ? k / M + 1 : (k - L) / M % R;
      wire [M-1:0] stored = entry_rows[n*ROW+k+:M];
      wire exists = k < L || g_lane[LANE].own_checks > POWER;
      wire near_top = k < L ? wrong <= POWER + 1 : RW'(g_lane[LANE].errata) <= POWER + 2;
      wire counts = used && (!at_first_q || near_top);
      if (POWER == 0) begin : g_constant
        assign terms[k+:M] = n == 0 ? stored & {M{counts}} : '0;
      end else begin : g_turning
        logic [M-1:0] term_q;
        assign terms[k+:M] = multiply(stored & {M{slot1_q && used && exists}}
                                      | term_q & {M{!slot1_q && counts}}, POWERS[(Q-1-POWER)*M+:M]);
        always_ff @(posedge row_clk) term_q <= terms[k+:M];
      end
    end

    wire [M-1:0] lowest = M'(n == 0 && has_row && (!at_first_q || wrong <= 1));
    assign {locator_slope[n*M+:M], locator[n*M+:M]} =
        evaluate((P + M)'({terms[0+:L], lowest}), at_first_q, wrong[0]);
    for (genvar lane = 0; lane < 2; lane++) begin : g_evaluator
      assign {slopes[lane*M+:M], values[lane*M+:M]} =
          evaluate({M'(0), terms[L+lane*P+:P]}, at_first_q, !g_lane[lane].errata[0]);
      assign evaluators[(2*lane+n)*M+:M] = values[lane*M+:M];
    end
    assign erased_value[n*M+:M] = values[0+:M] & {M{erased[0]}} | values[M+:M] & {M{erased[1]}};
    assign erased_slope[n*M+:M] = slopes[0+:M] & {M{erased[0]}} | slopes[M+:M] & {M{erased[1]}};
  end

  // Member c of the pencil is A + c * B, and member Q is B. A beat is a root of every member, of one or
  // of none. Where a lane is erased, that lane's evaluator must vanish too.
  wire [2*M-1:0] deciding = locator | erased_value & {2 * M{locator == '0}};
  wire [M-1:0]   ratio = multiply(deciding[0+:M], invert(deciding[M+:M]));
  wire only_partner = deciding[M+:M] == '0;
  wire agrees = only_partner ? erased_value[M+:M] == '0
                             : erased_value[0+:M] == multiply(erased_value[M+:M], ratio);
  wire every = erased != 2'b11 && deciding == '0;
  wire one = erased != 2'b11 && !every && pencil && agrees;

  // Both auxiliary rows vanish at the last beat. If one lane is erased there, only `far` stays valid.
  wire last_root = last_erased == 2'b00 || ^last_erased && has_far;
  wire last_one = last_root && pencil && (has_row || last_erased != 2'b00);

  // ---- Votes, a cycle later. The leader wins if its roots are as many as its degree.
  logic          one_q, every_q, tied_q, hopeless_q;
  logic [M:0]    member_q, leader_q;
  logic [EW-1:0] lead_q, roots_q, wrong_q;
  logic [VW-1:0] votes;
  wire [Q:0]     chosen;
  wire [(Q+1)*VW-1:0] tally;
  wire           member_clk, lead_clk;

  always @* begin : read_votes
    integer c;
    votes = '0;
    for (c = 0; c <= Q; c = c + 1) votes = votes | tally[c*VW+:VW] & {VW{chosen[c]}};
  end

  wire [EW-1:0] next_votes = EW'(votes) + 1'b1;

  for (genvar c = 0; c <= Q; c++) begin : g_member
    logic [VW-1:0] votes_q;
    assign chosen[c] = one_q && (c == Q ? member_q[M] : member_q == (M + 1)'(c));
    assign tally[c*VW+:VW] = votes_q;
    wire votes_clk = clk || !(chosen[c] || slot1_q);
    always_ff @(posedge votes_clk) votes_q <= slot1_q ? VW'(c == Q && last_one) : VW'(next_votes);
  end

  wire leads = one_q && EW'(votes) == lead_q;
  wire tied = !leads && (tied_q || one_q && next_votes == lead_q);
  wire [M:0]    leader = leads ? member_q : leader_q;
  wire [EW-1:0] roots = roots_q + EW'(leads || every_q);
  wire [3:0]    verdict = hopeless_q || roots != wrong_q ? 4'd8 : tied ? 4'd9 : 4'(wrong_q);
  wire          voting = running_q || at_first_q;

  clock_gate member_gate (clk, voting && pencil, member_clk);
  clock_gate lead_gate (clk, slot1_q || one_q || every_q || rst, lead_clk);

  always_ff @(posedge member_clk) member_q <= {only_partner, ratio};
  always_ff @(posedge clk) {one_q, every_q} <= {voting && one, voting && every};
  always_ff @(posedge lead_clk) begin
    lead_q <= slot1_q ? EW'(last_one) : lead_q + EW'(leads);
    roots_q <= slot1_q ? EW'(last_root && (has_partner || !has_row)) : roots;
    leader_q <= slot1_q ? {has_partner, M'(0)} : leader;
    tied_q <= !slot1_q && tied;
    wrong_q <= wrong;
    hopeless_q <= has_row && has_near && has_far || overfull != '0;
  end

  // The word at a block's first address has its verdict, and the next ones have beats 0 to n - 2.
  localparam int WORD = 14 * M + RW + 9;
  assign ram1_we = voting || closing_q;
  assign ram1_waddr = address_q;
  assign ram1_wdata = (16 * M + 4)'({verdict, leader, checks, every || one && only_partner,
                                     every || one && !only_partner, ratio, erased, erasure_factors,
                                     erased_slope, evaluators, locator_slope, locator});

  // ---- Output. An error's value is the evaluator over both locators, each by its slope at a root.
  logic           valid_q, ready_q, fresh_q, out_first_q;
  logic [3:0]     verdict_q;
  logic [M:0]     winner_q;
  logic [2*M-1:0] parity_q;
  wire [3:0]      out_verdict;
  wire [M:0]      out_leader;
  wire [RW-1:0]   out_checks;
  wire            partner_root, other_root, output_clk, verdict_clk;
  wire [M-1:0]    out_ratio;
  wire [1:0]      out_erased;
  wire [2*M-1:0]  out_factors, out_slope, out_locator_slope, out_locator, corrected, parity_d;
  wire [4*M-1:0]  out_evaluators;

  assign {out_verdict, out_leader, out_checks, partner_root, other_root, out_ratio, out_erased, out_factors,
          out_slope, out_evaluators, out_locator_slope, out_locator} = ram1_rdata[WORD-1:0];

  wire advance = ready_q && (!valid_q || m_axis_tready);
  wire between = fresh_q || m_axis_tlast;
  wire [AW-1:0] read_address_d = read_address_q + AW'(advance);

  wire is_root = winner_q[M] ? partner_root : other_root && (partner_root || out_ratio == winner_q[M-1:0]);
  wire [M-1:0] blend = winner_q[M-1:0] | M'(winner_q[M]);
  wire [2*M-1:0] locators = is_root ? out_locator_slope : out_locator;
  wire [M-1:0] denominator = locators[0+:M] & {M{!winner_q[M]}} ^ multiply(blend, locators[M+:M]);
  logic [M-1:0] last_check;  // alpha^(r-1)

  always @* begin : look_up
    integer r;
    last_check = '0;
    for (r = 2; r <= R; r = r + 1) last_check = last_check | POWERS[(r-1)*M+:M] & {M{out_checks == RW'(r)}};
  end

  for (genvar lane = 0; lane < 2; lane++) begin : g_output
    wire fixes = !verdict_q[3] && (is_root || out_erased[lane]);
    wire [2*M-1:0] terms = is_root && out_erased[lane] ? out_slope : out_evaluators[2*lane*M+:2*M];
    wire [M-1:0] numerator = terms[0+:M] & {M{!winner_q[M]}} ^ multiply(blend, terms[M+:M]);
    wire [M-1:0] product = multiply(denominator, out_factors[lane*M+:M] & {M{fixes}});
    assign corrected[lane*M+:M] = ram0_rdata[lane*M+:M] ^ multiply(numerator, invert(product));
    assign parity_d[lane*M+:M] = multiply(last_check, parity_q[lane*M+:M]) ^ corrected[lane*M+:M];
  end

  assign ram0_re = advance;
  assign ram0_raddr = read_address_q;
  assign ram1_re = 1'b1;
  assign ram1_raddr = read_address_d;
  assign m_axis_tvalid = valid_q;
  assign m_axis_tlast = ram0_rdata[2*M];
  assign m_axis_tuser = verdict_q;
  assign m_axis_tdata = m_axis_tlast && !verdict_q[3] ? parity_q : corrected;

  clock_gate output_gate (clk, advance || rst, output_clk);
  clock_gate verdict_gate (clk, advance && between, verdict_clk);

  always_ff @(posedge clk) begin
    ready_q <= !rst && read_address_d != start_q;
    valid_q <= !rst && (advance || valid_q && !m_axis_tready);
  end
  always_ff @(posedge verdict_clk) {verdict_q, winner_q} <= {out_verdict, out_leader};
  always_ff @(posedge output_clk) begin
    read_address_q <= rst ? '0 : read_address_d;
    fresh_q <= rst;
    out_first_q <= between;
    parity_q <= out_first_q ? '0 : parity_d;
  end
endmodule

module clock_gate (
  input  logic clk,
  input  logic enable,
  output logic gated_clk
);
  logic enable_l;
  always_latch if (!clk) enable_l = enable;
  assign gated_clk = clk & enable_l;
endmodule

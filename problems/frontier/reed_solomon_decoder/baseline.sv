// Four stages: syndromes, the shortest common recurrences of the two lanes, a backward search in which
// each beat votes for the locators that vanish there, and the output, which corrects by the winner.
// The first beat is the point 0 of the projective line, and the last is the point at infinity.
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
  // A polynomial in z has K coefficients, kept as M bit planes: bit b of coefficient k is
  // bit b * K + k. A K-bit mask picks coefficients.
  localparam int K = R + 2;
  localparam int P = M * K;
  localparam int ORDER = (1 << M) - 1;
  localparam logic [K-1:0] LOWEST = 1;
  localparam logic [K-1:0] ODD = K'(16'haaaa);
  localparam logic [K-1:0] LOCATOR_TERMS = (1 << ((2 * R + 1) / 3 + 1)) - 1;
  localparam logic [P-1:0] ONE = 1;
  // POLY is a trinomial, and this is the plane of its middle term.
  localparam int TAP = K * $clog2(POLY - ORDER - 2);

  function logic [M-1:0] multiply(input logic [M-1:0] a, input logic [M-1:0] b);
    integer i;
    multiply = '0;
    for (i = M - 1; i >= 0; i = i - 1)
      multiply = (multiply << 1) ^ (multiply[M-1] ? M'(POLY) : M'(0)) ^ (b[i] ? a : M'(0));
  endfunction

  // The polynomial whose coefficient k is ratio^k.
  function logic [P-1:0] geometric(input logic [M-1:0] ratio);
    integer k, b;
    logic [M-1:0] power;
    power = 1;
    geometric = '0;
    for (k = 0; k < K; k = k + 1) begin
      for (b = 0; b < M; b = b + 1) geometric[b*K+k] = power[b];
      power = multiply(power, ratio);
    end
  endfunction

  function logic [M*(ORDER+1)-1:0] inverse_table(input logic [M-1:0] reciprocal);
    integer k;
    logic [M-1:0] up, down;
    up = 1;
    down = 1;
    inverse_table = '0;
    for (k = 0; k < ORDER; k = k + 1) begin
      inverse_table[up*M+:M] = down;
      up = multiply(up, 2);
      down = multiply(down, reciprocal);
    end
  endfunction

  localparam logic [M-1:0] ALPHA_INVERSE = POLY >> 1;
  localparam logic [P-1:0] FORWARD = geometric(2);
  localparam logic [P-1:0] BACKWARD = geometric(ALPHA_INVERSE);
  localparam logic [M*(ORDER+1)-1:0] INVERSES = inverse_table(ALPHA_INVERSE);

  // Wires, so that a simulator builds each wide constant once.
  wire [P-1:0] forward = FORWARD;
  wire [P-1:0] backward = BACKWARD;
  wire [M*(ORDER+1)-1:0] inverses = INVERSES;

  // Multiplies each coefficient by its counterpart.
  function logic [P-1:0] pointwise(input logic [P-1:0] a, input logic [P-1:0] b);
    integer i;
    pointwise = '0;
    for (i = P - K; i >= 0; i = i - K)
      pointwise = {pointwise[P-K-1:0], pointwise[P-1-:K]} ^ (P'(pointwise[P-1-:K]) << TAP)
                ^ (a & {M{b[i+:K]}});
  endfunction

  function logic [P-1:0] scale(input logic [P-1:0] a, input logic [M-1:0] factor);
    integer i;
    scale = '0;
    for (i = M - 1; i >= 0; i = i - 1) begin
      scale = {scale[P-K-1:0], scale[P-1-:K]} ^ (P'(scale[P-1-:K]) << TAP);
      if (factor[i]) scale = scale ^ a;
    end
  endfunction

  function logic [P-1:0] times_z(input logic [P-1:0] a);
    times_z = (a << 1) & ~{M{LOWEST}};
  endfunction

  function logic [P-1:0] over_one_plus_z(input logic [P-1:0] a);
    integer span;
    over_one_plus_z = a;
    for (span = 1; span < K; span = span * 2)
      over_one_plus_z = over_one_plus_z ^ ((over_one_plus_z << span) & {M{{K{1'b1}} << span}});
  endfunction

  function logic [M-1:0] sum(input logic [P-1:0] a, input logic [K-1:0] mask);
    integer b;
    for (b = 0; b < M; b = b + 1) sum[b] = ^(a[b*K+:K] & mask);
  endfunction

  // ---- Input. For each lane: the erasure locator, and its product with the syndrome. Both are
  // rescaled at every beat, so that the newest beat is at z = 1.
  logic [M+1:0] write_address_q, read_address_q;
  logic         first_q, whole_q;
  logic [3:0]   in_checks_q;
  logic [M+1:0] in_end_q;
  wire [2*P-1:0] in_syndromes, in_erasures;
  wire [7:0]     in_counts;
  wire           solver_free;

  wire [M+1:0] next_write_address = write_address_q + 1'b1;
  wire take = s_axis_tvalid && s_axis_tready;
  wire solver_loads = whole_q && solver_free;

  assign s_axis_tready = (!whole_q || solver_free) && next_write_address != read_address_q;
  assign ram0_we = take;
  assign ram0_waddr = write_address_q;
  assign ram0_wdata = {s_axis_tlast, s_axis_tdata};

  always_ff @(posedge clk) begin
    if (solver_loads) whole_q <= 1'b0;
    if (take) begin
      write_address_q <= next_write_address;
      in_end_q <= write_address_q;
      first_q <= s_axis_tlast;
      whole_q <= s_axis_tlast;
      if (first_q) in_checks_q <= s_axis_tuser[5:2];
    end
    if (rst) begin
      write_address_q <= '0;
      first_q <= 1'b1;
      whole_q <= 1'b0;
    end
  end

  for (genvar lane = 0; lane < 2; lane++) begin : g_input
    logic [P-1:0] syndrome_q, erasures_q;
    logic [3:0]   count_q;
    wire [M-1:0] symbol = s_axis_tdata[lane*M+:M];
    wire         erased = s_axis_tuser[lane];

    always_ff @(posedge clk) begin : update
      logic [P-1:0] syndrome, erasures, term;
      if (take) begin
        if (first_q) begin
          syndrome = '0;
          erasures = ONE;
          term = ONE;
        end else if (s_axis_tlast) begin
          syndrome = syndrome_q;
          erasures = erasures_q;
          term = P'((LOWEST << in_checks_q) >> 1);
        end else begin
          syndrome = pointwise(syndrome_q, forward);
          erasures = pointwise(erasures_q, forward);
          term = over_one_plus_z(erasures);
        end
        syndrome = syndrome ^ scale(term, symbol);
        // An erasure's factor is 1 on the first beat, z on the last, and 1 + z between.
        if (erased && !first_q) begin
          syndrome = times_z(syndrome) ^ (s_axis_tlast ? P'(0) : syndrome);
          erasures = times_z(erasures) ^ (s_axis_tlast ? P'(0) : erasures);
        end
        syndrome_q <= syndrome;
        erasures_q <= erasures;
        if (first_q) count_q <= 4'(erased);
        else if (erased && count_q != 4'd15) count_q <= count_q + 4'd1;
      end
    end

    assign in_syndromes[lane*P+:P] = syndrome_q;
    assign in_erasures[lane*P+:P] = erasures_q;
    assign in_counts[lane*4+:4] = count_q;
  end

  // ---- Solver. Three rows form a reduced basis of all locators that fit the checks seen so far.
  // A row is a locator and its products with both syndromes. Each cycle adds one check of one lane.
  // That lane's auxiliary row is `near`, and the other lane's is `far`.
  logic           solving_q, solved_q, lane_q;
  logic [3:0]     check_q, checks_q;
  logic [7:0]     counts_q;
  logic [M+1:0]   end_q;
  logic [2*P-1:0] erasures_q;
  logic [3*P-1:0] row_q, near_q, far_q;
  logic [3:0]     row_degree_q, near_degree_q, far_degree_q;
  logic [M-1:0]   near_inverse_q, far_inverse_q;

  wire [3:0] lane_count = lane_q ? counts_q[7:4] : counts_q[3:0];
  wire last_step = lane_q && check_q == checks_q - 4'd1;
  assign solver_free = !solving_q;

  always_ff @(posedge clk) begin : iterate
    logic [M-1:0]   discrepancy, factor;
    logic [3*P-1:0] pivot;
    logic           swap;
    solved_q <= solving_q && last_step;
    if (solver_loads) begin
      solving_q <= 1'b1;
      lane_q <= 1'b0;
      check_q <= 4'd0;
      checks_q <= in_checks_q;
      counts_q <= in_counts;
      end_q <= in_end_q;
      erasures_q <= in_erasures;
      row_q <= {ONE, in_syndromes};
      near_q <= '0;
      far_q <= '0;
      row_degree_q <= 4'd0;
      near_degree_q <= 4'd1;
      far_degree_q <= 4'd1;
    end else if (solving_q) begin
      // The coefficients below the degree of the errata locator belong to the evaluator.
      discrepancy = sum(lane_q ? row_q[P+:P] : row_q[0+:P], LOWEST << check_q);
      if (5'(check_q) < 5'(row_degree_q) + 5'(lane_count)) discrepancy = '0;
      factor = multiply(discrepancy, near_inverse_q);
      swap = discrepancy != '0 && near_degree_q > row_degree_q;
      pivot = swap ? row_q : near_q;
      row_q <= row_q ^ {scale(near_q[2*P+:P], factor) & {M{LOCATOR_TERMS}},
                        scale(near_q[P+:P], factor), scale(near_q[0+:P], factor)};
      near_q <= far_q;
      near_degree_q <= far_degree_q;
      near_inverse_q <= far_inverse_q;
      far_q <= {times_z(pivot[2*P+:P]) & {M{LOCATOR_TERMS}},
                times_z(pivot[P+:P]), times_z(pivot[0+:P])};
      if (swap) begin
        row_degree_q <= near_degree_q;
        far_degree_q <= row_degree_q + 4'd1;
        far_inverse_q <= inverses[discrepancy*M+:M];
      end else begin
        far_degree_q <= near_degree_q + 4'(check_q >= lane_count);
        far_inverse_q <= near_inverse_q;
      end
      lane_q <= !lane_q;
      check_q <= check_q + 4'(lane_q);
      solving_q <= !last_step;
    end
    if (rst) begin
      solving_q <= 1'b0;
      solved_q <= 1'b0;
    end
  end

  // The locators of least degree are the multiples of one row, or the pencil that two rows span.
  // Three such rows mean a defect of 2. The auxiliary rows are multiples of z: their root is the
  // last beat.
  wire row_least = row_degree_q <= near_degree_q && row_degree_q <= far_degree_q;
  wire near_least = near_degree_q <= row_degree_q && near_degree_q <= far_degree_q;
  wire far_least = far_degree_q <= row_degree_q && far_degree_q <= near_degree_q;
  wire pencil = row_least ? near_least || far_least : near_least && far_least;
  wire [3*P-1:0] base = row_least ? row_q : near_least ? near_q : far_q;
  wire [3*P-1:0] partner = far_least ? far_q : near_q;
  wire [3:0] degree = row_least ? row_degree_q : near_least ? near_degree_q : far_degree_q;
  wire [3:0] most_erased = counts_q[7:4] > counts_q[3:0] ? counts_q[7:4] : counts_q[3:0];
  wire hopeless = (row_least && near_least && far_least)
               || 5'(degree) + 5'(most_erased) > 5'(checks_q);

  // ---- Queue of solved blocks. It cannot fill: the search never stalls, no block waits for it
  // much longer than the longest block lasts, and the solver takes five cycles or more for each.
  localparam int ENTRY = 8 * P + M + 19;
  logic [4:0] queue_tail_q, queue_head_q;
  logic       fetched_q;
  wire        search_loads;

  assign ram2_we = solved_q;
  assign ram2_waddr = queue_tail_q;
  assign ram2_wdata = {{(9 * P - ENTRY){1'b0}}, hopeless, pencil, degree[2:0], checks_q, counts_q,
                       end_q, erasures_q, partner, base};
  assign ram2_re = queue_head_q != queue_tail_q && (!fetched_q || search_loads);
  assign ram2_raddr = queue_head_q;

  always_ff @(posedge clk) begin
    if (ram2_we) queue_tail_q <= queue_tail_q + 5'd1;
    if (ram2_re) queue_head_q <= queue_head_q + 5'd1;
    fetched_q <= ram2_re || (fetched_q && !search_loads);
    if (rst) begin
      queue_tail_q <= '0;
      queue_head_q <= '0;
      fetched_q <= 1'b0;
    end
  end

  // ---- Search, from the last beat to the first. Member c of the pencil is base + c * partner, and
  // the last member is the partner alone. Sets of members are masks.
  localparam int MEMBERS = ORDER + 2;
  logic               searching_q, at_last_q;
  logic [2:0]         wrong_q;
  logic [3:0]         search_checks_q;
  logic [7:0]         search_counts_q;
  logic [M+1:0]       address_q, search_end_q, finished_q;
  logic [MEMBERS-1:0] alive_q, votes0_q, votes1_q, votes2_q;

  // At each beat a polynomial has a value and a slope. At the two extension beats these are its
  // outermost coefficients. Polynomials 0 to 2 are the base row, 3 to 5 the partner, and 6 and 7
  // the erasure locators.
  wire at_first = address_q == finished_q;
  wire [K-1:0] beyond_checks = LOWEST << search_checks_q;
  wire [K-1:0] within_checks = beyond_checks - LOWEST;
  wire [8*M-1:0] values, slopes;

  for (genvar n = 0; n < 8; n++) begin : g_polynomial
    localparam bit IS_ERASURES = n >= 6;
    localparam bit IS_EVALUATOR = n < 6 && n % 3 != 2;
    localparam int LANE = n % 3 % 2;
    localparam logic [K-1:0] TERMS = IS_EVALUATOR ? {K{1'b1}}
                                   : IS_ERASURES ? {K{1'b1}} >> 1 : LOCATOR_TERMS;
    logic [P-1:0] polynomial_q;

    wire [K-1:0] erasures_top = LOWEST << search_counts_q[LANE*4+:4];
    wire [K-1:0] top = IS_ERASURES ? erasures_top
                     : IS_EVALUATOR ? (erasures_top << wrong_q) >> 1 : LOWEST << wrong_q;
    wire [K-1:0] bottom = IS_EVALUATOR ? beyond_checks : LOWEST;
    wire [K-1:0] body = IS_EVALUATOR ? within_checks : TERMS;
    wire [K-1:0] value_mask = at_first ? top : at_last_q ? bottom : body;
    wire [K-1:0] slope_mask = at_first ? top >> 1 : at_last_q ? bottom << 1 : body & ODD;
    wire [M-1:0] value, slope;

    for (genvar b = 0; b < M; b++) begin : g_bit
      wire [K-1:0] plane = polynomial_q[b*K+:K];
      assign value[b] = ^(plane & value_mask);
      assign slope[b] = ^(plane & slope_mask);
    end
    assign values[n*M+:M] = value;
    assign slopes[n*M+:M] = slope;

    always_ff @(posedge clk) begin
      if (search_loads) polynomial_q <= ram2_rdata[n*P+:P] & {M{TERMS}};
      else if (searching_q && !at_last_q)
        polynomial_q <= pointwise(polynomial_q, backward) & {M{TERMS}};
    end
  end

  // The members for which a polynomial vanishes, given its values in the two rows.
  function logic [MEMBERS-1:0] vanishing(input logic [M-1:0] a, input logic [M-1:0] b);
    if (b != '0) vanishing = MEMBERS'(1) << multiply(a, inverses[b*M+:M]);
    else vanishing = {1'b1, {(MEMBERS - 1){a == '0}}};
  endfunction

  // One stage later, a beat's figures go to the RAM. The first beat's go last, with the verdict.
  logic             storing_q, store_first_q;
  logic [2:0]       store_wrong_q;
  logic [M+1:0]     store_address_q, ready_end_q;
  logic [14*M+1:0]  figures_q;
  logic [MEMBERS-1:0] winners_q;
  logic [M:0]       member;

  wire [1:0] is_erased = {values[7*M+:M] == '0, values[6*M+:M] == '0};
  wire hopeless_entry = ram2_rdata[ENTRY-1];
  wire pencil_entry = ram2_rdata[ENTRY-2];
  assign search_loads = fetched_q && (!searching_q || at_first);

  always_ff @(posedge clk) begin : vote
    logic [MEMBERS-1:0] roots, alive, votes0, votes1, votes2;
    storing_q <= searching_q;
    if (searching_q) begin
      // A root that is also erased in a lane is a double root there. The lane's evaluator must
      // vanish too, or no error pattern has this syndrome.
      roots = vanishing(values[2*M+:M], values[5*M+:M]);
      alive = alive_q;
      if (is_erased[0]) alive = alive & (~roots | vanishing(values[0+:M], values[3*M+:M]));
      if (is_erased[1]) alive = alive & (~roots | vanishing(values[M+:M], values[4*M+:M]));
      votes0 = votes0_q ^ roots;
      votes1 = votes1_q ^ (roots & votes0_q);
      votes2 = votes2_q | (roots & votes0_q & votes1_q);
      alive_q <= alive;
      votes0_q <= votes0;
      votes1_q <= votes1;
      votes2_q <= votes2;
      figures_q <= {is_erased,
                    is_erased[1] ? slopes[7*M+:M] : values[7*M+:M],
                    is_erased[0] ? slopes[6*M+:M] : values[6*M+:M],
                    slopes[0+:6*M], values[0+:6*M]};
      store_address_q <= address_q;
      store_first_q <= at_first;
      address_q <= address_q - 1'b1;
      at_last_q <= 1'b0;
      if (at_first) begin
        // No member has more roots than its degree, so only the degree's set bits need a look.
        winners_q <= alive & (votes0 | {MEMBERS{!wrong_q[0]}}) & (votes1 | {MEMBERS{!wrong_q[1]}})
                           & (votes2 | {MEMBERS{!wrong_q[2]}});
        store_wrong_q <= wrong_q;
        searching_q <= 1'b0;
        finished_q <= search_end_q + 1'b1;
      end
    end
    if (storing_q && store_first_q) ready_end_q <= finished_q;
    if (search_loads) begin
      {wrong_q, search_checks_q, search_counts_q, search_end_q} <= ram2_rdata[ENTRY-3:8*P];
      address_q <= ram2_rdata[8*P+:M+2];
      alive_q <= hopeless_entry ? MEMBERS'(0) : {{(MEMBERS - 1){pencil_entry}}, 1'b1};
      votes0_q <= '0;
      votes1_q <= '0;
      votes2_q <= '0;
      at_last_q <= 1'b1;
      searching_q <= 1'b1;
    end
    if (rst) begin
      searching_q <= 1'b0;
      storing_q <= 1'b0;
      finished_q <= '0;
      ready_end_q <= '0;
    end
  end

  always @* begin : encode
    integer c;
    member = '0;
    for (c = 1; c < MEMBERS; c = c + 1) if (winners_q[c]) member = member | (M + 1)'(c);
  end

  wire several = (winners_q & (winners_q - 1'b1)) != '0;
  wire [3:0] verdict = winners_q == '0 ? 4'd8 : several ? 4'd9 : {1'b0, store_wrong_q};

  assign ram1_we = storing_q;
  assign ram1_waddr = store_address_q;
  assign ram1_wdata = {{(M - 3){1'b0}}, verdict, member, figures_q};

  // ---- Output. The RAMs' output registers hold the offered beat. An error's value is the
  // evaluator over both locators, each by its slope where it has a root.
  logic           valid_q, out_first_q;
  logic [M+4:0]   outcome_q;
  logic [2*M-1:0] corrections;

  wire advance = read_address_q != ready_end_q && (!valid_q || m_axis_tready);
  wire [M+4:0] outcome = out_first_q ? ram1_rdata[14*M+2+:M+5] : outcome_q;

  function logic [M-1:0] of_member(input logic [M:0] c, input logic [M-1:0] a,
                                   input logic [M-1:0] b);
    of_member = c[M] ? b : a ^ multiply(b, c[M-1:0]);
  endfunction

  always @* begin : correct
    integer         lane;
    logic [M-1:0]   locator, numerator, denominator;
    logic [6*M-1:0] terms;
    logic           is_root, erased;
    locator = of_member(outcome[M:0], ram1_rdata[2*M+:M], ram1_rdata[5*M+:M]);
    is_root = locator == '0;
    if (is_root) locator = of_member(outcome[M:0], ram1_rdata[8*M+:M], ram1_rdata[11*M+:M]);
    corrections = '0;
    numerator = '0;
    denominator = '0;
    for (lane = 0; lane < 2; lane = lane + 1) begin
      erased = ram1_rdata[14*M+lane];
      terms = is_root && erased ? ram1_rdata[6*M+:6*M] : ram1_rdata[0+:6*M];
      if (!outcome[M+4] && (is_root || erased)) begin
        numerator = of_member(outcome[M:0], terms[lane*M+:M], terms[(3+lane)*M+:M]);
        denominator = multiply(locator, ram1_rdata[(12+lane)*M+:M]);
        corrections[lane*M+:M] = multiply(numerator, inverses[denominator*M+:M]);
      end
    end
  end

  assign ram0_re = advance;
  assign ram1_re = advance;
  assign ram0_raddr = read_address_q;
  assign ram1_raddr = read_address_q;
  assign m_axis_tvalid = valid_q;
  assign m_axis_tlast = ram0_rdata[2*M];
  assign m_axis_tuser = outcome[M+1+:4];
  assign m_axis_tdata = ram0_rdata[2*M-1:0] ^ corrections;

  always_ff @(posedge clk) begin
    if (advance) read_address_q <= read_address_q + 1'b1;
    valid_q <= advance || (valid_q && !m_axis_tready);
    if (valid_q && m_axis_tready) begin
      out_first_q <= m_axis_tlast;
      outcome_q <= outcome;
    end
    if (rst) begin
      read_address_q <= '0;
      valid_q <= 1'b0;
      out_first_q <= 1'b1;
    end
  end
endmodule

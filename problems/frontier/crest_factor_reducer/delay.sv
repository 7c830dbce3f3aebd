// Cancels peaks with pulses of 16 taps, started on a guess two samples ahead ("early") or on the newest sample
// ("late"). A polygon gives the magnitude and a rough direction, so the path from input to output fits eight stages of
// about one prefix adder each. The price is a detector for each point and orientation, and carry-save registers.
//
// Each sample takes eight phases, and one clock gate stops the pipeline: in phase 0 for the source, and in phase 7
// for the sink.
//   0 weigh the newest sample    2, 3 measure the magnitude    5 split the excess into parts    7 add
//   1 add up the guess           4 choose the pulse            6 multiply
module crest_factor_reducer (
  input  logic        clk,
  input  logic        rst,
  input  logic        s_axis_tvalid,
  output logic        s_axis_tready,
  input  logic [31:0] s_axis_tdata,
  input  logic        s_axis_tlast,
  output logic        m_axis_tvalid,
  input  logic        m_axis_tready,
  output logic [31:0] m_axis_tdata,
  output logic        m_axis_tlast,
  input  logic        psel,
  input  logic        penable,
  input  logic        pwrite,
  input  logic [3:0]  paddr,
  input  logic [31:0] pwdata,
  output logic [31:0] prdata,
  output logic        pslverr
);
  logic [7:0]  at_q;  // The phase, one-hot.
  logic [2:0]  filled_q, last_q;
  logic        flush_q;  // From a reset to the first sample, at least 32 cycles, the old state drains away.
  logic        last_step_q;
  logic [3:1]  layout;  // One-hot, and zero in bypass.
  logic [13:0] threshold;
  logic        step_clk, accept_clk, choose_clk, split_clk;
  logic        late;
  logic [1:0]  negative, changed;
  logic [7:0]  weight;
  logic [79:0] taps;
  logic [5:0]  early_offset, late_offset;
  // Each of these has the imaginary part in its upper half.
  logic [21:0] guess, newest;
  logic [9:0]  amplitude;
  logic [31:0] result_q;

  assign s_axis_tready = at_q[0];
  assign m_axis_tlast = last_q[2];
  wire accept = s_axis_tvalid && at_q[0];
  wire step = at_q[0] ? s_axis_tvalid : !m_axis_tvalid || m_axis_tready;

  cfr_clock_gate step_gate (.clk, .enable(step || flush_q || rst), .gated(step_clk));
  cfr_clock_gate accept_gate (.clk, .enable(accept || flush_q || rst), .gated(accept_clk));
  cfr_clock_gate choose_gate (.clk, .enable(at_q[4] || flush_q), .gated(choose_clk));
  cfr_clock_gate split_gate (.clk, .enable(at_q[5] || flush_q), .gated(split_clk));

  always_ff @(posedge step_clk) begin
    at_q <= rst ? 8'd1 : {at_q[6:1], accept, at_q[7] || at_q[0] && !s_axis_tvalid};
    m_axis_tvalid <= !rst && at_q[6] && filled_q[2];
    last_step_q <= at_q[3] || flush_q;
    result_q <= m_axis_tdata;
  end

  always_ff @(posedge accept_clk) begin
    flush_q <= !s_axis_tvalid;
    filled_q <= rst ? '0 : {filled_q[1:0], s_axis_tvalid};
    last_q <= {last_q[1:0], s_axis_tlast};
  end

  cfr_registers registers (
    .clk, .rst, .psel, .penable, .pwrite, .paddr, .pwdata, .prdata, .pslverr,
    .deliver(m_axis_tvalid && m_axis_tready), .sample(result_q), .changed(|changed),
    .one_hot_q(layout), .threshold_q(threshold)
  );
  cfr_tables tables (
    .step_clk, .layout, .at(at_q), .late, .negative, .weight_q(weight), .taps, .early_offset, .late_offset
  );
  cfr_detector detector (
    .clk, .step_clk, .choose_clk, .split_clk, .flush(flush_q), .at(at_q), .bypass(layout == '0), .threshold,
    .early_offset, .late_offset, .sample({s_axis_tdata[31:21], s_axis_tdata[15:5]}), .guess, .newest,
    .late_q(late), .negative_q(negative), .amplitude_q(amplitude)
  );

  for (genvar part = 0; part < 2; part++) begin : parts
    logic [15:0] oldest;
    logic [11:0] newest_plan, guess_plan;

    cfr_predictor predictor (
      .step_clk, .accept_clk, .flush(flush_q), .at(at_q), .layout, .weight, .sample(s_axis_tdata[16*part +: 16]),
      .newest_plan, .guess_plan, .oldest, .newest_q(newest[11*part +: 11]), .guess(guess[11*part +: 11])
    );
    cfr_canceller canceller (
      .step_clk, .choose_clk, .last_step(last_step_q), .amplitude(amplitude[5*part +: 5]), .taps(taps[40*part +: 40]),
      .oldest, .result(m_axis_tdata[16*part +: 16]), .changed(changed[part]),
      .newest_plan_q(newest_plan), .guess_plan_q(guess_plan)
    );
  end
endmodule

module cfr_clock_gate (
  input  logic clk,
  input  logic enable,
  output logic gated
);
  logic enable_l;

  always_latch if (!clk) enable_l = enable;
  assign gated = clk & enable_l;
endmodule

// A row of full adders. The latest operand belongs on c.
module cfr_compress #(
  parameter int WIDTH = 13
) (
  input  logic [WIDTH-1:0] a, b, c,
  output logic [WIDTH-1:0] sum, carry
);
  always_comb begin
    sum = a ^ b ^ c;
    carry = (a & b | (a | b) & c) << 1;
  end
endmodule

// A Kogge-Stone adder of up to 16 bits.
module cfr_adder #(
  parameter int WIDTH = 13
) (
  input  logic [WIDTH-1:0] a, b,
  output logic [WIDTH-1:0] sum
);
  function automatic logic [WIDTH-1:0] add(input logic [WIDTH-1:0] x, input logic [WIDTH-1:0] y);
    logic [WIDTH-1:0] g, p;
    g = x & y;
    p = x | y;
    g = g | p & g << 1;
    p = p & p << 1;
    g = g | p & g << 2;
    p = p & p << 2;
    g = g | p & g << 4;
    p = p & p << 4;
    g = g | p & g << 8;
    add = x ^ y ^ g << 1;
  endfunction

  assign sum = add(a, b);
endmodule

module cfr_adder3 #(
  parameter int WIDTH = 12
) (
  input  logic [WIDTH-1:0] a, b, c,
  output logic [WIDTH-1:0] sum
);
  logic [WIDTH-1:0] partial, carry;

  cfr_compress #(WIDTH) compress (a, b, c, partial, carry);
  cfr_adder #(WIDTH) adder (partial, carry, sum);
endmodule

// The APB registers. The meters take their sample in the cycle after its transfer, and settle within six more.
module cfr_registers (
  input  logic        clk,
  input  logic        rst,
  input  logic        psel,
  input  logic        penable,
  input  logic        pwrite,
  input  logic [3:0]  paddr,
  input  logic [31:0] pwdata,
  output logic [31:0] prdata,
  output logic        pslverr,
  input  logic        deliver,
  input  logic [31:0] sample,
  input  logic        changed,
  output logic [3:1]  one_hot_q,
  output logic [13:0] threshold_q
);
  localparam logic [3:0] LAYOUT = 4'd0, THRESHOLD = 4'd4, CHANGED = 4'd8, HEADROOM = 4'd12;

  logic [1:0]  layout_q;
  logic [7:0]  changed_q;
  logic [5:0]  busy_q;
  logic        count_q, re_wins_q, record_q;
  logic [15:0] size_re_q, size_im_q, size_q, absolute_q, headroom_q;
  logic        layout_clk, threshold_clk, changed_clk, headroom_clk, sample_clk;

  wire write = psel && penable && pwrite;
  wire clear = rst || psel;

  cfr_clock_gate layout_gate (.clk, .enable(rst || write && paddr == LAYOUT), .gated(layout_clk));
  cfr_clock_gate threshold_gate (.clk, .enable(rst || write && paddr == THRESHOLD), .gated(threshold_clk));
  cfr_clock_gate changed_gate (
    .clk, .enable(rst || write && paddr == CHANGED || count_q && changed_q != 8'hff), .gated(changed_clk)
  );
  cfr_clock_gate headroom_gate (
    .clk, .enable(rst || write && paddr == HEADROOM || busy_q[5] && record_q), .gated(headroom_clk)
  );
  cfr_clock_gate sample_gate (.clk, .enable(busy_q[0]), .gated(sample_clk));

  // A size is a one's complement magnitude above its sign. Sizes sort as absolute values do.
  always_ff @(posedge sample_clk) begin
    size_re_q <= {sample[14:0] ^ {15{sample[15]}}, sample[15]};
    size_im_q <= {sample[30:16] ^ {15{sample[31]}}, sample[31]};
  end

  always_ff @(posedge clk) begin
    busy_q <= rst ? '0 : {busy_q[4:0], deliver};
    count_q <= !rst && busy_q[0] && changed;
    re_wins_q <= size_re_q > size_im_q;
    size_q <= re_wins_q ? size_re_q : size_im_q;
    absolute_q <= 16'(size_q[15:1]) + 16'(size_q[0]);
    record_q <= absolute_q > headroom_q;
    one_hot_q <= {layout_q == 2'd3, layout_q == 2'd2, layout_q == 2'd1};
  end

  always_ff @(posedge layout_clk) layout_q <= rst ? '0 : pwdata[1:0];
  always_ff @(posedge threshold_clk) threshold_q <= rst ? 14'd12000 : pwdata[13:0];
  always_ff @(posedge changed_clk) changed_q <= clear ? '0 : changed_q + 8'd1;
  always_ff @(posedge headroom_clk) headroom_q <= clear ? '0 : absolute_q;

  assign pslverr = |paddr[1:0];

  always_comb begin
    case (paddr)
      LAYOUT: prdata = 32'(layout_q);
      THRESHOLD: prdata = 32'(threshold_q);
      CHANGED: prdata = 32'(changed_q);
      HEADROOM: prdata = 32'(headroom_q);
      default: prdata = '0;
    endcase
  end
endmodule

// The coefficients, with the first on the left. They were found by an evolution strategy on a bit-exact model of the
// loop, against the limits for the test model and for the hardest of some thousand live bursts.
//
// Weights are in units of 1/4, and start with the newest sample's, which is wired into cfr_predictor. Early taps are in
// units of 1/128 and late taps in units of 1/64, and both start at the sample that is about to leave. Offsets to the
// threshold are in units of 32 LSB.
module cfr_tables (
  input  logic        step_clk,
  input  logic [3:1]  layout,
  input  logic [7:0]  at,
  input  logic        late,
  input  logic [1:0]  negative,
  output logic [7:0]  weight_q,
  output logic [79:0] taps,  // For each part, with the sign that pulls it in: taps 5, 3 and 0, the tail's, the head's.
  output logic [5:0]  early_offset,
  output logic [5:0]  late_offset
);
  localparam logic [63:0] WEIGHTS_1 = {8'sd27, -8'sd45, 8'sd19, 8'sd12, -8'sd6, -8'sd12, 8'sd12, -8'sd4};
  localparam logic [127:0] EARLY_1 = {
    8'sd10, 8'sd26, 8'sd46, 8'sd62, 8'sd70, 8'sd65, 8'sd47, 8'sd23,
    8'sd0, -8'sd16, -8'sd21, -8'sd18, -8'sd10, -8'sd3, 8'sd1, 8'sd2
  };
  localparam logic [127:0] LATE_1 = {
    8'sd14, 8'sd36, 8'sd61, 8'sd79, 8'sd86, 8'sd76, 8'sd53, 8'sd26,
    8'sd4, -8'sd7, -8'sd6, 8'sd2, 8'sd10, 8'sd14, 8'sd12, 8'sd6
  };
  localparam logic [11:0] OFFSETS_1 = {-6'sd4, 6'sd4};
  localparam logic [63:0] WEIGHTS_2 = {8'sd35, -8'sd84, 8'sd48, 8'sd38, -8'sd44, -8'sd37, 8'sd67, -8'sd31};
  localparam logic [127:0] EARLY_2 = {
    -8'sd8, -8'sd15, -8'sd15, -8'sd4, 8'sd14, 8'sd29, 8'sd32, 8'sd19,
    -8'sd3, -8'sd22, -8'sd27, -8'sd19, -8'sd5, 8'sd5, 8'sd8, 8'sd5
  };
  localparam logic [127:0] LATE_2 = {
    8'sd13, 8'sd36, 8'sd55, 8'sd44, 8'sd6, -8'sd47, -8'sd84, -8'sd84,
    -8'sd47, 8'sd9, 8'sd48, 8'sd54, 8'sd36, 8'sd10, -8'sd7, -8'sd7
  };
  localparam logic [11:0] OFFSETS_2 = {-6'sd2, 6'sd10};
  localparam logic [63:0] WEIGHTS_3 = {8'sd18, -8'sd36, 8'sd16, 8'sd13, -8'sd25, -8'sd1, 8'sd11, -8'sd10};
  localparam logic [127:0] EARLY_3 = {
    -8'sd11, -8'sd17, -8'sd4, 8'sd20, 8'sd36, 8'sd26, -8'sd7, -8'sd36,
    -8'sd37, -8'sd9, 8'sd22, 8'sd32, 8'sd18, -8'sd4, -8'sd16, -8'sd11
  };
  localparam logic [127:0] LATE_3 = {
    8'sd2, 8'sd20, 8'sd37, 8'sd27, -8'sd6, -8'sd44, -8'sd53, -8'sd24,
    8'sd27, 8'sd55, 8'sd42, 8'sd2, -8'sd29, -8'sd30, -8'sd16, 8'sd0
  };
  localparam logic [11:0] OFFSETS_3 = {6'sd6, -6'sd2};

  // What each phase looks up: the weight, and then the tail's and head's taps for +late, -late, +early and -early.
  function automatic logic [71:0] row(input logic [63:0] weights, input logic [127:0] early, steep, input int phase);
    logic [7:0] early_head, early_tail, late_head, late_tail;
    {early_head, early_tail} = {early[120-8*((phase+4)&7) +: 8], early[56-8*((phase+4)&7) +: 8]};
    {late_head, late_tail} = {steep[120-8*((phase+4)&7) +: 8], steep[56-8*((phase+4)&7) +: 8]};
    row = {weights[8*((phase+2)&7) +: 8], late_tail, late_head, -late_tail, -late_head,
           early_tail, early_head, -early_tail, -early_head};
  endfunction

  // Taps 5, 3 and 0 of a pulse, and then their negatives.
  function automatic logic [47:0] urgent(input logic [127:0] pulse);
    urgent = {pulse[87:80], pulse[103:96], pulse[127:120], -pulse[87:80], -pulse[103:96], -pulse[127:120]};
  endfunction

  for (genvar phase = 0; phase < 8; phase++) begin : phases
    wire [71:0] of_layout = (layout[1] ? row(WEIGHTS_1, EARLY_1, LATE_1, phase) : '0)
                          | (layout[2] ? row(WEIGHTS_2, EARLY_2, LATE_2, phase) : '0)
                          | (layout[3] ? row(WEIGHTS_3, EARLY_3, LATE_3, phase) : '0);
    wire [71:0] chosen = at[phase] ? of_layout : '0;
  end

  logic [63:0] rings_q;
  logic [95:0] urgent_taps;

  always_ff @(posedge step_clk) begin
    {weight_q, rings_q} <= (phases[0].chosen | phases[1].chosen) | (phases[2].chosen | phases[3].chosen)
                         | ((phases[4].chosen | phases[5].chosen) | (phases[6].chosen | phases[7].chosen));
  end

  assign urgent_taps = layout[1] ? {urgent(LATE_1), urgent(EARLY_1)}
                  : layout[2] ? {urgent(LATE_2), urgent(EARLY_2)} : {urgent(LATE_3), urgent(EARLY_3)};
  assign {early_offset, late_offset} = layout[1] ? OFFSETS_1 : layout[2] ? OFFSETS_2 : OFFSETS_3;

  for (genvar part = 0; part < 2; part++) begin : parts
    logic [39:0] taps_q;

    wire [1:0] kind = {late, negative[part]};

    always_ff @(posedge step_clk) taps_q <= {urgent_taps[24*kind +: 24], rings_q[16*kind +: 16]};
    assign taps[40*part +: 40] = taps_q;
  end
endmodule

// For one part, gives the newest sample and the guess in phase 1, each with its planned correction and in units of
// 32 LSB. The seven older terms of the guess are summed before the newest sample arrives.
module cfr_predictor (
  input  logic        step_clk,
  input  logic        accept_clk,
  input  logic        flush,
  input  logic [7:0]  at,
  input  logic [3:1]  layout,
  input  logic [7:0]  weight,
  input  logic [15:0] sample,
  input  logic [11:0] newest_plan,
  input  logic [11:0] guess_plan,
  output logic [15:0] oldest,
  output logic [10:0] newest_q,
  output logic [10:0] guess
);
  logic [65:0] coarse_q;
  logic [14:0] fine_q;
  logic [10:0] term_q;
  logic        restart_q;
  logic [51:0] product_q;
  logic [12:0] total_q, total_carry_q, older_q, guess_q, guess_carry_q;
  logic [12:0] s0, c0, s1, c1, s2, c2, s3, c3, s4, c4, s5, c5, s6, c6, s7, c7, s8, c8, s9, c9, s10, c10;
  logic [12:0] older, fine_guess;
  logic [11:0] newest;

  always_ff @(posedge accept_clk) begin
    coarse_q <= {coarse_q[54:0], sample[15:5]};
    fine_q <= {fine_q[9:0], sample[4:0]};
  end

  assign oldest = {coarse_q[32:22], fine_q[14:10]};

  // The terms are chosen oldest first, from phase 6 to phase 4. The history moves after phase 0.
  wire [10:0] term = {11{at[6]}} & coarse_q[65:55] | {11{at[7]}} & coarse_q[54:44]
                   | {11{at[0] || at[1]}} & coarse_q[43:33] | {11{at[2]}} & coarse_q[32:22]
                   | {11{at[3]}} & coarse_q[21:11] | {11{at[4]}} & coarse_q[10:0];
  wire [12:0] wide = 13'($signed(term_q));

  for (genvar i = 0; i < 7; i++) begin : rows
    wire [12:0] row = weight[i] ? wide << i : '0;
  end

  // The weight's sign bit subtracts its row. The 1 that completes the negation rides in row 6.
  cfr_compress product0 (rows[0].row, rows[1].row, rows[2].row, s0, c0);
  cfr_compress product1 (rows[3].row, rows[4].row, rows[5].row, s1, c1);
  cfr_compress product2 (c0, c1, s0, s2, c2);
  cfr_compress product3 (rows[6].row | 13'(weight[7]), weight[7] ? ~(wide << 7) : 13'd0, s1, s3, c3);

  cfr_compress total0 (product_q[12:0], product_q[25:13], product_q[38:26], s4, c4);
  cfr_compress total1 (product_q[51:39], total_q, total_carry_q, s5, c5);
  cfr_compress total2 (c4, c5, s4, s6, c6);
  cfr_compress total3 (s5, c6, s6, s7, c7);
  cfr_adder older_adder (total_q, total_carry_q, older);

  // The newest sample's weights are 32 - 4 - 1, 32 + 4 - 1 and 16 + 2. The spare bits of the first row complete the
  // negations, and round the planned correction.
  wire [12:0] x = 13'($signed(sample[15:5]));
  wire [12:0] high = (layout[3] ? x << 4 : x << 5) | 13'({guess_plan[1], layout[1], layout[2]});
  wire [12:0] middle = {13{layout[1]}} & ~(x << 2) | {13{layout[2]}} & x << 2 | {13{layout[3]}} & x << 1;
  wire [12:0] low = layout[3] ? '0 : ~x;

  cfr_compress guess0 (older_q, {guess_plan[11], guess_plan[11:2], 2'b00}, low, s8, c8);
  cfr_compress guess1 (high, middle, c8, s9, c9);
  cfr_compress guess2 (s8, c9, s9, s10, c10);
  cfr_adder guess_adder (guess_q, guess_carry_q, fine_guess);
  cfr_adder #(12) newest_adder ({sample[15:5], 1'b1}, {newest_plan[11], newest_plan[11:1]}, newest);

  always_ff @(posedge step_clk) begin
    term_q <= term;
    product_q <= {s2, c2, s3, c3};
    restart_q <= at[6] || flush;
    {total_q, total_carry_q} <= restart_q ? '0 : {s7, c7};
    older_q <= older;
    {guess_q, guess_carry_q} <= {s10, c10};
    newest_q <= newest[11:1];
  end

  assign guess = fine_guess[12:2];
endmodule

// Finds how far a point lies above a limit, in three stages. Folded into the first octant,
// a + b/8 + max(0, b - a/4)/4 + max(0, b - 9a/16)/4 is at most 1.3% above |point|. Both foldings are measured, and the
// right one is chosen last.
module cfr_polygon (
  input  logic        clk,
  input  logic [21:0] point,
  input  logic [11:0] minus_limit,  // One cycle after the point.
  output logic [23:0] overs,
  output logic        steep_q,
  output logic [3:0]  shape_q       // The two signs, and whether the point is past each bend.
);
  logic [19:0] size_q;
  logic [3:0]  negative_q;
  logic        is_steep_q;

  for (genvar fold = 0; fold < 2; fold++) begin : folds
    logic [11:0] base, base_q, over, over_q;
    logic [9:0]  bend1, bend2;
    logic [8:0]  bend1_q, bend2_q;

    wire [9:0] a = size_q[10*fold +: 10];
    wire [9:0] b = size_q[10-10*fold +: 10];
    wire [1:0] past = {!bend2_q[8], !bend1_q[8]};

    // A subtraction is ~(~b + a), which needs no carry in.
    cfr_adder3 base_adder (minus_limit, 12'(a), 12'(b[9:3]), base);
    cfr_adder #(10) bend1_adder (~10'(b[9:2]), 10'(a[9:4]), bend1);
    cfr_adder3 #(10) bend2_adder (~10'(b[9:2]), 10'(a[9:3]), 10'(a[9:6]), bend2);
    cfr_adder3 over_adder (
      base_q, past[0] ? 12'(bend1_q[7:0]) : 12'd0, past[1] ? 12'(bend2_q[6:0]) : 12'd0, over
    );

    always_ff @(posedge clk) begin
      base_q <= base;
      bend1_q <= ~bend1[8:0];
      bend2_q <= ~bend2[8:0];
      over_q <= over;
    end

    assign overs[12*fold +: 12] = over_q;
  end

  always_ff @(posedge clk) begin
    size_q <= {point[20:11] ^ {10{point[21]}}, point[9:0] ^ {10{point[10]}}};
    negative_q <= {negative_q[1:0], point[21], point[10]};
    is_steep_q <= size_q[19:10] > size_q[9:0];
    steep_q <= is_steep_q;
    shape_q <= {negative_q[3:2], is_steep_q ? folds[1].past : folds[0].past};
  end
endmodule

// Chooses the pulse. Its amplitude is in units of 256 LSB if early and 128 LSB if late, and holds from phase 6 on.
module cfr_detector (
  input  logic        clk,
  input  logic        step_clk,
  input  logic        choose_clk,
  input  logic        split_clk,
  input  logic        flush,
  input  logic [7:0]  at,
  input  logic        bypass,
  input  logic [13:0] threshold,
  input  logic [5:0]  early_offset,
  input  logic [5:0]  late_offset,
  input  logic [21:0] sample,
  input  logic [21:0] guess,
  input  logic [21:0] newest,
  output logic        late_q,
  output logic [1:0]  negative_q,
  output logic [9:0]  amplitude_q
);
  logic [11:0] base_q, input_limit_q, early_limit_q, late_limit_q, limit_q;
  logic [5:0]  early_offset_q, late_offset_q;
  logic [23:0] early_overs, late_overs;
  logic        early_steep, late_steep;
  logic [3:0]  early_shape, late_shape;
  logic [7:0]  timer_q;
  logic        armed_q, allowed_q, fire_q, steep_q, diagonal_q, middle_q;
  logic [5:0]  excess_q;

  // The limits are negated. They start from 33/32 of the threshold, so that no quiet input seems loud.
  always_ff @(posedge clk) begin
    base_q <= 12'(threshold[13:5]) + 12'(threshold[13:10]);
    {early_offset_q, late_offset_q} <= {early_offset - 6'd1, late_offset - 6'd1};
    input_limit_q <= ~(base_q + 12'd3);
    early_limit_q <= ~(base_q + 12'($signed(early_offset_q)));
    late_limit_q <= ~(base_q + 12'($signed(late_offset_q)));
  end

  // The plain input goes through the late polygon one phase ahead of the corrected one.
  cfr_polygon early_polygon (
    .clk(step_clk), .point(guess), .minus_limit(early_limit_q),
    .overs(early_overs), .steep_q(early_steep), .shape_q(early_shape)
  );
  cfr_polygon late_polygon (
    .clk(step_clk), .point(at[0] ? sample : newest), .minus_limit(limit_q),
    .overs(late_overs), .steep_q(late_steep), .shape_q(late_shape)
  );

  function automatic logic [5:0] clamped(input logic negative, input logic [9:0] value);
    clamped = negative ? '0 : value[5:0] | {6{value[9:6] != '0}};
  endfunction

  // An excess of under 4 is too small for a pulse.
  function automatic logic enough(input logic [11:0] over);
    enough = !over[11] && over[10:2] != '0;
  endfunction

  wire       loud = late_steep ? !late_overs[23] : !late_overs[11];
  wire       late = late_steep ? enough(late_overs[23:12]) : enough(late_overs[11:0]);
  wire [5:0] late_excess = late_steep ? clamped(1'b0, late_overs[22:13]) : clamped(1'b0, late_overs[10:1]);
  wire [5:0] early_excess = early_steep ? clamped(early_overs[23], 10'(early_overs[22:14]))
                                        : clamped(early_overs[11], 10'(early_overs[10:2]));

  // Only a loud input allows pulses. It starts an LFSR, which runs out after about 255 samples.
  always_ff @(posedge step_clk) begin
    limit_q <= at[0] ? input_limit_q : late_limit_q;
    armed_q <= timer_q[6:0] != '0;
    allowed_q <= armed_q || at[3] && loud;
    if (flush) timer_q <= '0;
    else if (at[3]) timer_q <= loud ? 8'd1 : {timer_q[6:0], armed_q && ^(timer_q & 8'hb8)};
  end

  always_ff @(posedge choose_clk) begin
    fire_q <= allowed_q && !bypass && !flush;
    late_q <= late;
    {excess_q, steep_q, negative_q, diagonal_q, middle_q} <=
      late ? {late_excess, late_steep, late_shape} : {early_excess, early_steep, early_shape};
  end

  // The three sides of the polygon push along (1, 1/8), (15/16, 3/8) and (3/4, 5/8).
  logic [5:0] major_middle, major_diagonal, minor_middle, minor_diagonal;

  cfr_adder #(6) major1 (~excess_q, excess_q >> 4, major_middle);
  cfr_adder #(6) major2 (~excess_q, excess_q >> 2, major_diagonal);
  cfr_adder #(6) minor1 (excess_q >> 3, excess_q >> 2, minor_middle);
  cfr_adder #(6) minor2 (excess_q >> 3, excess_q >> 1, minor_diagonal);

  wire [5:0] major = diagonal_q ? ~major_diagonal : middle_q ? ~major_middle : excess_q;
  wire [5:0] minor = diagonal_q ? minor_diagonal : middle_q ? minor_middle : excess_q >> 3;

  always_ff @(posedge split_clk) begin
    amplitude_q <= !fire_q ? '0 : steep_q ? {major[5:1], minor[5:1]} : {minor[5:1], major[5:1]};
  end
endmodule

// Gives addend + amplitude * tap / 4, rounded, in the next cycle.
module cfr_mac #(
  parameter int WIDTH = 12
) (
  input  logic             clk,
  input  logic [4:0]       amplitude,
  input  logic [7:0]       tap,
  input  logic [WIDTH-1:0] addend,
  output logic [WIDTH-1:0] sum
);
  localparam int FINE = WIDTH + 2;

  logic [FINE-1:0] sum_q, carry_q, fine;

  function automatic logic [2*FINE-1:0] compress(input logic [FINE-1:0] a, b, c);
    compress = {a ^ b ^ c, FINE'((a & b | (a | b) & c) << 1)};
  endfunction

  function automatic logic [2*FINE-1:0] tree(input logic [4:0] by, input logic [FINE-1:0] wide, first);
    logic [FINE-1:0] s0, c0, s1, c1, s2, c2;
    {s0, c0} = compress(by[0] ? wide : '0, by[1] ? wide << 1 : '0, by[2] ? wide << 2 : '0);
    {s1, c1} = compress(by[3] ? wide << 3 : '0, by[4] ? wide << 4 : '0, first);
    {s2, c2} = compress(c0, c1, s0);
    tree = compress(s1, c2, s2);
  endfunction

  always_ff @(posedge clk) {sum_q, carry_q} <= tree(amplitude, FINE'($signed(tap)), {addend, 2'b10});

  cfr_adder #(FINE) adder (sum_q, carry_q, fine);
  assign sum = fine[FINE-1:2];
endmodule

// The planned corrections to one part of the coming samples, in units of 8 LSB. From phase 6 on, the first eight go
// round one ring and the last eight round another, and each gets its share of the new pulse. A ring has seven stages,
// so every round moves the plan on by one sample. The three values that can't wait have multipliers of their own.
module cfr_canceller (
  input  logic        step_clk,
  input  logic        choose_clk,
  input  logic        last_step,
  input  logic [4:0]  amplitude,
  input  logic [39:0] taps,
  input  logic [15:0] oldest,
  output logic [15:0] result,         // In phase 7.
  output logic        changed,        // In phase 0, as are the next two.
  output logic [11:0] newest_plan_q,
  output logic [11:0] guess_plan_q
);
  logic [71:0] head_q, tail_q;
  logic [11:0] handover_q, head_sum, tail_sum, newest_plan, guess_plan;
  logic [12:0] planned, planned_q;

  wire clk = step_clk;

  cfr_mac head_mac (.clk, .amplitude, .tap(taps[7:0]), .addend(head_q[71:60]), .sum(head_sum));
  cfr_mac tail_mac (.clk, .amplitude, .tap(taps[15:8]), .addend(tail_q[71:60]), .sum(tail_sum));
  cfr_mac #(13) result_mac (.clk, .amplitude, .tap(taps[23:16]), .addend(planned_q), .sum(result[15:3]));
  cfr_mac newest_mac (.clk, .amplitude, .tap(taps[31:24]), .addend(head_q[35:24]), .sum(newest_plan));
  cfr_mac guess_mac (.clk, .amplitude, .tap(taps[39:32]), .addend(head_q[11:0]), .sum(guess_plan));
  cfr_adder planned_adder (oldest[15:3], {head_q[59], head_q[59:48]}, planned);

  always_ff @(posedge step_clk) begin
    head_q <= {last_step ? handover_q : head_q[59:48], head_q[47:0], head_sum};
    tail_q <= {last_step ? 12'd0 : tail_q[59:48], tail_q[47:0], tail_sum};
    planned_q <= planned;
    newest_plan_q <= newest_plan;
    guess_plan_q <= guess_plan;
  end

  always_ff @(posedge choose_clk) handover_q <= tail_q[59:48];

  assign result[2:0] = oldest[2:0];
  assign changed = head_q[11:0] != '0;
endmodule

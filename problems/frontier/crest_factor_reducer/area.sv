// Cancels peaks with pulses of 16 taps, started on a guess two samples ahead ("early") or on the newest sample
// ("late"). A polygon gives the magnitude and a rough direction, so the detector has no multiplier or divider.
// Every coefficient is four radix-4 digits, samples wait in latches, and clock gates replace enables.
// The price is a thinner margin on the signal quality limits.
//
// Each sample takes eight phases. The machine waits for the source in phase 0, and for the sink in phase 6.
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
  logic [2:0]  phase_q;
  logic [2:0]  filled_q;
  logic [1:0]  layout;
  logic [13:0] threshold;
  logic        late;
  logic [7:0]  weight, head_tap, tail_tap;
  logic [5:0]  early_offset, late_offset;
  logic        step_clk, accept_clk, pulse_clk;
  // Each of these has the imaginary part in its upper half.
  logic [31:0] oldest;
  logic [21:0] point, term, guess;
  logic [23:0] planned;
  logic [11:0] push, pull;

  wire [7:0] at = 8'd1 << phase_q;
  // From a reset to the first sample, at least 32 cycles, the clocks run and the old state drains away.
  wire flush = !filled_q[0];

  assign s_axis_tready = at[0];
  assign m_axis_tvalid = at[6] && filled_q[2];
  wire accept = s_axis_tvalid && at[0];
  wire step = at[0] ? s_axis_tvalid : !m_axis_tvalid || m_axis_tready;

  cfr_clock_gate step_gate (.clk, .enable(step || flush || rst), .gated(step_clk));
  cfr_clock_gate accept_gate (.clk, .enable(accept || flush || rst), .gated(accept_clk));
  cfr_clock_gate pulse_gate (.clk, .enable(at[4] || flush), .gated(pulse_clk));

  always_ff @(posedge step_clk) phase_q <= rst || !step ? '0 : phase_q + 3'd1;
  always_ff @(posedge accept_clk) filled_q <= rst ? '0 : {filled_q[1:0], s_axis_tvalid};

  cfr_registers registers (
    .clk, .rst, .psel, .penable, .pwrite, .paddr, .pwdata, .prdata, .pslverr,
    .deliver(m_axis_tvalid && m_axis_tready), .sample(m_axis_tdata), .changed(|planned),
    .layout_q(layout), .threshold_q(threshold)
  );
  cfr_tables tables (
    .layout, .late, .phase(phase_q), .weight, .head_tap, .tail_tap, .early_offset, .late_offset
  );
  cfr_history history (
    .clk, .accept_clk, .flush, .leave(at[6] && step), .at, .newest(point),
    .fine({s_axis_tlast, s_axis_tdata[20:16], s_axis_tdata[4:0]}), .term, .oldest, .oldest_last(m_axis_tlast)
  );
  cfr_detector detector (
    .clk, .step_clk, .pulse_clk, .flush, .accept, .at, .bypass(layout == 2'd0), .threshold,
    .early_offset, .late_offset, .sample({s_axis_tdata[31:21], s_axis_tdata[15:5]}), .guess, .planned,
    .point_q(point), .late_q(late), .push, .pull
  );

  for (genvar part = 0; part < 2; part++) begin : parts
    wire [11:0] correction = planned[12*part +: 12];

    cfr_predictor predictor (
      .step_clk, .restart(at[3] || flush), .weight, .term(term[11*part +: 11]), .guess(guess[11*part +: 11])
    );
    cfr_canceller canceller (
      .step_clk, .pulse_clk, .last_step(at[4] || flush), .head_tap, .tail_tap,
      .push(push[6*part +: 6]), .pull(pull[6*part +: 6]), .planned(planned[12*part +: 12])
    );
    cfr_adder #(.WIDTH(13)) correct (
      .a(oldest[16*part+3 +: 13]), .b({correction[11], correction}), .carry(1'b0),
      .sum(m_axis_tdata[16*part+3 +: 13])
    );
    assign m_axis_tdata[16*part +: 3] = oldest[16*part +: 3];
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

// A ripple-carry adder, which is smaller than the prefix adder that `+` becomes.
module cfr_adder #(
  parameter int WIDTH = 8
) (
  input  logic [WIDTH-1:0] a,
  input  logic [WIDTH-1:0] b,
  input  logic             carry,
  output logic [WIDTH-1:0] sum
);
  for (genvar i = 0; i < WIDTH; i++) begin : bits
    logic carry_in;

    if (i == 0) assign carry_in = carry;
    else assign carry_in = a[i-1] & b[i-1] | (a[i-1] | b[i-1]) & bits[i-1].carry_in;
    assign sum[i] = a[i] ^ b[i] ^ carry_in;
  end
endmodule

// The APB registers, with the two meters on the output stream.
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
  output logic [1:0]  layout_q,
  output logic [13:0] threshold_q
);
  localparam logic [3:0] LAYOUT = 4'd0, THRESHOLD = 4'd4, CHANGED = 4'd8, HEADROOM = 4'd12;

  logic        rst_q;
  logic [7:0]  changed_q;
  logic [15:0] headroom_q;
  logic        layout_clk, threshold_clk, changed_clk, headroom_clk;

  // A size is a one's complement magnitude above its sign. Sizes sort as absolute values do, and only a read adds
  // the sign back.
  wire [15:0] size_re = {sample[14:0] ^ {15{sample[15]}}, sample[15]};
  wire [15:0] size_im = {sample[30:16] ^ {15{sample[31]}}, sample[31]};
  wire [15:0] size = size_re > size_im ? size_re : size_im;

  // Decoded in the setup cycle, so that a latch is open in the first half of the access cycle.
  wire write = psel && !penable && pwrite;
  wire clear = rst || psel;

  cfr_clock_gate layout_gate (.clk, .enable(rst || write && paddr == LAYOUT), .gated(layout_clk));
  cfr_clock_gate threshold_gate (.clk, .enable(rst || write && paddr == THRESHOLD), .gated(threshold_clk));
  cfr_clock_gate changed_gate (
    .clk, .enable(rst || write && paddr == CHANGED || deliver && changed && changed_q != 8'hff), .gated(changed_clk)
  );
  cfr_clock_gate headroom_gate (
    .clk, .enable(rst || write && paddr == HEADROOM || deliver && size > headroom_q), .gated(headroom_clk)
  );

  always_ff @(posedge clk) rst_q <= rst;
  always_latch if (layout_clk) layout_q <= rst_q ? '0 : pwdata[1:0];
  always_latch if (threshold_clk) threshold_q <= rst_q ? 14'd12000 : pwdata[13:0];
  always_ff @(posedge changed_clk) changed_q <= clear ? '0 : changed_q + 8'd1;
  always_ff @(posedge headroom_clk) headroom_q <= clear ? '0 : size;

  assign pslverr = |paddr[1:0];

  always_comb begin
    case (paddr)
      LAYOUT: prdata = 32'(layout_q);
      THRESHOLD: prdata = 32'(threshold_q);
      CHANGED: prdata = 32'(changed_q);
      HEADROOM: prdata = 32'(16'(headroom_q >> 1) + 16'(headroom_q & 16'd1));
      default: prdata = '0;
    endcase
  end
endmodule

// The coefficients, with the first on the left. They were found by an evolution strategy on a bit-exact model of the
// loop, against the limits for the test model and for the hardest of some thousand live bursts.
//
// Weights are in units of 1/4, and start with the newest sample's. Early taps are in units of 1/128 and late taps in
// units of 1/64, and both start at the sample that is about to leave. Offsets to the threshold are in units of 32 LSB.
module cfr_tables (
  input  logic [1:0] layout,
  input  logic       late,
  input  logic [2:0] phase,
  output logic [7:0] weight,
  output logic [7:0] head_tap,
  output logic [7:0] tail_tap,
  output logic [5:0] early_offset,
  output logic [5:0] late_offset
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

  // Puts eight coefficients in the order of the phases that use them, and recodes them for cfr_mac.
  function automatic logic [63:0] schedule(input logic [63:0] values, input int first_phase, input int direction);
    for (int i = 0; i < 8; i++) schedule[8*((first_phase + direction * i) & 7) +: 8] = values[8*(7-i) +: 8] + 8'h55;
  endfunction

  // Bypass starts no pulse, so it may have any layout's values.
  wire [63:0] weights = !layout[1] ? schedule(WEIGHTS_1, 2, -1)
                      : !layout[0] ? schedule(WEIGHTS_2, 2, -1) : schedule(WEIGHTS_3, 2, -1);
  wire [127:0] early_taps = !layout[1] ? {schedule(EARLY_1[127:64], 5, 1), schedule(EARLY_1[63:0], 5, 1)}
                          : !layout[0] ? {schedule(EARLY_2[127:64], 5, 1), schedule(EARLY_2[63:0], 5, 1)}
                          : {schedule(EARLY_3[127:64], 5, 1), schedule(EARLY_3[63:0], 5, 1)};
  wire [127:0] late_taps = !layout[1] ? {schedule(LATE_1[127:64], 5, 1), schedule(LATE_1[63:0], 5, 1)}
                         : !layout[0] ? {schedule(LATE_2[127:64], 5, 1), schedule(LATE_2[63:0], 5, 1)}
                         : {schedule(LATE_3[127:64], 5, 1), schedule(LATE_3[63:0], 5, 1)};
  wire [127:0] taps = late ? late_taps : early_taps;

  assign weight = weights[8*phase +: 8];
  assign head_tap = taps[64+8*phase +: 8];
  assign tail_tap = taps[8*phase +: 8];
  assign {early_offset, late_offset} = !layout[1] ? OFFSETS_1 : !layout[0] ? OFFSETS_2 : OFFSETS_3;
endmodule

// Adds value * coefficient to the addend. The code is the coefficient plus 0x55, so that each pair of bits stands for a
// digit from -1 to 2. The top digit is never 2.
module cfr_mac #(
  parameter int VALUE = 6,
  parameter int SUM = 14
) (
  input  logic [VALUE-1:0] value,
  input  logic [VALUE-1:0] negated,
  input  logic [7:0]       code,
  input  logic [SUM-1:0]   addend,
  output logic [SUM-1:0]   sum
);
  // Each row adds to the upper bits of the one before. The product stays narrow until it meets the addend.
  for (genvar i = 0; i < 4; i++) begin : rows
    logic [VALUE+1:0] total;

    wire [1:0]     digit = code[2*i +: 2];
    wire [VALUE:0] multiple = {(VALUE + 1){digit == 2'd0}} & {negated[VALUE-1], negated}
                            | {(VALUE + 1){digit[1] && (i == 3 || !digit[0])}} & {value[VALUE-1], value}
                            | {(VALUE + 1){digit == 2'd3 && i != 3}} & {value, 1'b0};

    if (i == 0) begin : first
      assign total = {multiple[VALUE], multiple};
    end else begin : later
      cfr_adder #(.WIDTH(VALUE + 2)) adder (
        .a((VALUE + 2)'($signed(rows[i-1].total[VALUE+1:2]))), .b({multiple[VALUE], multiple}), .carry(1'b0),
        .sum(total)
      );
    end
  end

  wire [VALUE+7:0] product = {rows[3].total, rows[2].total[1:0], rows[1].total[1:0], rows[0].total[1:0]};

  cfr_adder #(.WIDTH(SUM)) adder (.a(addend), .b(product[SUM-1:0]), .carry(1'b0), .sum);
endmodule

// The last seven samples in units of 32 LSB, and the fine bits of the three that have yet to leave. The words move up
// one at a time, oldest first, so that latches can hold them.
module cfr_history (
  input  logic        clk,
  input  logic        accept_clk,
  input  logic        flush,
  input  logic        leave,
  input  logic [7:0]  at,
  input  logic [21:0] newest,  // Valid in phase 1.
  input  logic [10:0] fine,
  output logic [21:0] term,
  output logic [31:0] oldest,
  output logic        oldest_last
);
  logic [5:1]  move_clk;
  logic [21:0] age0_q, age1_q, age2_q, age3_q, age4_q, age5_q, age6_q;
  logic [10:0] fine0_q, fine1_q, fine2_q;

  cfr_clock_gate gate5 (.clk, .enable(at[3] || flush), .gated(move_clk[5]));
  cfr_clock_gate gate4 (.clk, .enable(at[4] || flush), .gated(move_clk[4]));
  cfr_clock_gate gate3 (.clk, .enable(at[5] || flush), .gated(move_clk[3]));
  cfr_clock_gate gate2 (.clk, .enable(leave || flush), .gated(move_clk[2]));
  cfr_clock_gate gate1 (.clk, .enable(at[7] || flush), .gated(move_clk[1]));

  always_ff @(posedge move_clk[5]) age6_q <= age5_q;
  always_latch if (move_clk[5]) age5_q <= age4_q;
  always_latch if (move_clk[4]) age4_q <= age3_q;
  always_latch if (move_clk[3]) age3_q <= age2_q;
  always_latch if (move_clk[2]) {age2_q, fine2_q} <= {age1_q, fine1_q};
  always_latch if (move_clk[1]) {age1_q, fine1_q} <= {age0_q, fine0_q};
  always_latch if (accept_clk) age0_q <= newest;
  always_ff @(posedge accept_clk) fine0_q <= fine;

  // The oldest word is read both before it moves and after.
  assign term = {22{at[3] || at[4]}} & age6_q | {22{at[5]}} & age5_q | {22{at[6]}} & age4_q | {22{at[7]}} & age3_q
              | {22{at[0]}} & age2_q | {22{at[1]}} & age1_q | {22{at[2]}} & age0_q;
  assign oldest = {age2_q[21:11], fine2_q[9:5], age2_q[10:0], fine2_q[4:0]};
  assign oldest_last = fine2_q[10];
endmodule

// Sums one part of eight samples, from phase 3 to phase 2. The guess is in units of 32 LSB.
module cfr_predictor (
  input  logic        step_clk,
  input  logic        restart,
  input  logic [7:0]  weight,
  input  logic [10:0] term,
  output logic [10:0] guess
);
  logic [12:0] sum_q, sum_d;

  cfr_mac #(.VALUE(11), .SUM(13)) mac (
    .value(term), .negated(-term), .code(weight), .addend(restart ? 13'd0 : sum_q), .sum(sum_d)
  );

  always_ff @(posedge step_clk) sum_q <= sum_d;
  assign guess = sum_q[12:2];
endmodule

// Measures three points against the threshold, in units of 32 LSB: the input in phase 1, the input with its planned
// correction in phases 2 and 3, and, unless that was too large, the guess with its correction in phase 4.
module cfr_detector (
  input  logic        clk,
  input  logic        step_clk,
  input  logic        pulse_clk,
  input  logic        flush,
  input  logic        accept,
  input  logic [7:0]  at,
  input  logic        bypass,
  input  logic [13:0] threshold,
  input  logic [5:0]  early_offset,
  input  logic [5:0]  late_offset,
  input  logic [21:0] sample,
  input  logic [21:0] guess,
  input  logic [23:0] planned,
  output logic [21:0] point_q,
  output logic        late_q,
  output logic [11:0] push,  // The pulse's amplitude, in units of 256 LSB if early and 128 LSB if late.
  output logic [11:0] pull   // Its negative.
);
  logic        point_clk, timer_clk;
  logic [21:0] corrected;
  logic        was_over_q;
  logic [7:0]  timer_q;
  logic [5:0]  excess_q;
  logic        middle_q, diagonal_q, steep_q;
  logic [1:0]  negative_q;

  cfr_clock_gate point_gate (.clk, .enable(accept || at[1] || at[3] && !was_over_q || flush), .gated(point_clk));
  cfr_clock_gate timer_gate (.clk, .enable(at[1] || flush), .gated(timer_clk));

  wire [21:0] candidate = at[1] ? point_q : guess;

  for (genvar part = 0; part < 2; part++) begin : sums
    wire [11:0] plan = planned[12*part +: 12];

    cfr_adder #(.WIDTH(11)) adder (
      .a(candidate[11*part +: 11]), .b({plan[11], plan[11:2]}), .carry(plan[1]), .sum(corrected[11*part +: 11])
    );
  end

  always_ff @(posedge point_clk) point_q <= at[0] ? sample : corrected;

  // Folded into the first octant, a + b/8 + max(0, b - a/4)/4 + max(0, b - 9a/16)/4 is at most 1.3% above |point|.
  wire [9:0] size_re = point_q[9:0] ^ {10{point_q[10]}};
  wire [9:0] size_im = point_q[20:11] ^ {10{point_q[21]}};
  wire       steep = size_im > size_re;
  wire [9:0] a = steep ? size_im : size_re;
  wire [9:0] b = steep ? size_re : size_im;
  wire [8:0] bend1 = 9'(b[9:2]) - 9'(a[9:4]);
  wire [8:0] bend2 = 9'(b[9:2]) - 9'(a[9:3]) - 9'(a[9:6]);
  wire [7:0] extra1 = bend1[8] ? '0 : bend1[7:0];
  wire [6:0] extra2 = bend2[8] ? '0 : bend2[6:0];

  // The limit starts from 33/32 of the threshold, so that no quiet input seems loud. An excess of under 4 is too small
  // for a pulse.
  wire [5:0]  offset = at[1] ? 6'd4 : !at[4] ? late_offset + 6'd4 : was_over_q ? late_offset : early_offset;
  wire [11:0] over = 12'(a) + 12'(b[9:3]) + 12'(extra1) + 12'(extra2)
                   - 12'(threshold[13:5]) - 12'(threshold[13:10]) - 12'($signed(offset));
  wire [9:0]  scaled = was_over_q ? over[10:1] : {1'b0, over[10:2]};

  // Only a loud input allows pulses. It starts an LFSR, which runs out after 254 samples.
  wire armed = timer_q[6:0] != '0;
  wire feedback = armed && ^(timer_q & 8'hb8);

  always_ff @(posedge step_clk) was_over_q <= !over[11];

  always_ff @(posedge timer_clk) begin
    if (flush) timer_q <= '0;
    else timer_q <= over[11] ? {timer_q[6:0], feedback} : 8'd1;
  end

  always_ff @(posedge pulse_clk) begin
    if (!armed || bypass || over[11]) excess_q <= '0;
    else excess_q <= scaled[5:0] | {6{scaled[9:6] != '0}};
    {late_q, middle_q, diagonal_q, steep_q} <= {was_over_q, !bend1[8], !bend2[8], steep};
    negative_q <= {point_q[21], point_q[10]};
  end

  // The three sides of the polygon push along (1, 1/8), (15/16, 3/8) and (3/4, 5/8).
  wire [5:0] major = excess_q - (diagonal_q ? excess_q >> 2 : middle_q ? excess_q >> 4 : 6'd0);
  wire [5:0] minor = (excess_q >> 3) + (diagonal_q ? excess_q >> 1 : middle_q ? excess_q >> 2 : 6'd0);

  for (genvar part = 0; part < 2; part++) begin : amplitudes
    wire [5:0] size = steep_q == 1'(part) ? major >> 1 : minor >> 1;

    assign push[6*part +: 6] = negative_q[part] ? size : -size;
    assign pull[6*part +: 6] = negative_q[part] ? -size : size;
  end
endmodule

// The planned corrections to one part of the coming samples, in units of 8 LSB. From phase 5 to phase 4, the first
// eight go round one ring and the last eight round another, and each gets its share of the new pulse. A ring has seven
// places, so every round moves the plan on by one sample.
module cfr_canceller (
  input  logic        step_clk,
  input  logic        pulse_clk,
  input  logic        last_step,
  input  logic [7:0]  head_tap,
  input  logic [7:0]  tail_tap,
  input  logic [5:0]  push,
  input  logic [5:0]  pull,
  output logic [11:0] planned  // For the output in phase 6, the newest sample in phase 1, and the guess in phase 3.
);
  logic [83:0] head_q;
  logic [76:0] tail_q;  // The tails of the pulses are small enough for a bit less.
  logic [10:0] handover_q;
  logic [13:0] head_sum;
  logic [12:0] tail_sum;

  // The two extra bits round the product.
  cfr_mac head_mac (
    .value(push), .negated(pull), .code(head_tap), .sum(head_sum),
    .addend({last_step ? {handover_q[10], handover_q} : head_q[11:0], 2'b10})
  );
  cfr_mac #(.SUM(13)) tail_mac (
    .value(push), .negated(pull), .code(tail_tap), .addend({last_step ? 11'd0 : tail_q[10:0], 2'b10}), .sum(tail_sum)
  );

  always_ff @(posedge step_clk) begin
    head_q <= {head_sum[13:2], head_q[83:12]};
    tail_q <= {tail_sum[12:2], tail_q[76:11]};
  end

  always_ff @(posedge pulse_clk) handover_q <= tail_q[10:0];
  assign planned = head_q[83:72];
endmodule

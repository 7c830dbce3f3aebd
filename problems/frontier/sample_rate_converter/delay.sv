// Every stage holds at most one 4:2 compressor or half a prefix adder. All that depends only on time, which
// is the loop and the weights, is computed some 40 cycles ahead. The delay limit leaves seven cycles for the
// samples, so the gain is folded into the weights and the kernel is a little shorter in delay than usual.
// The price is several thousand flops.
module sample_rate_converter (
  input  logic        s_clk,
  input  logic        s_rst,
  input  logic        s_axis_tvalid,
  input  logic [15:0] s_axis_tdata,
  input  logic        m_clk,
  input  logic        m_rst,
  input  logic        m_tick,
  output logic [15:0] m_data,
  output logic        m_locked
);
  logic        toggle;
  logic [15:0] select;
  logic [15:0] sample;
  logic [21:0] position;
  logic [14:0] rate;
  logic        settled;
  logic        start;
  logic [4:0]  tap;
  logic [13:0] front;
  logic [7:0]  step;
  logic [13:0] digits;
  logic        in_kernel;

  src_history history (
    .clk(s_clk), .rst(s_rst), .valid(s_axis_tvalid), .data(s_axis_tdata), .toggle_q(toggle), .select, .sample
  );
  src_loop loop (
    .clk(m_clk), .rst(m_rst), .toggle, .position, .rate, .settled_q(settled), .locked_q(m_locked)
  );
  src_frame frame (
    .clk(m_clk), .tick(m_tick), .position, .rate, .settled,
    .start_q(start), .tap_q(tap), .front_q(front), .step_q(step)
  );
  src_weights weights (.clk(m_clk), .tap, .fraction(front[9:0]), .step, .digits, .in_kernel);
  src_filter filter (
    .clk(m_clk), .start, .tap(tap[3:0]), .newest(front[13:10]), .digits, .in_kernel,
    .select_q(select), .sample, .locked(m_locked), .data(m_data)
  );
endmodule

module src_delay #(
  parameter int WIDTH  = 1,
  parameter int CYCLES = 2
) (
  input  logic             clk,
  input  logic [WIDTH-1:0] in,
  output logic [WIDTH-1:0] out
);
  logic [CYCLES*WIDTH-1:0] line_q;

  always_ff @(posedge clk) begin
    line_q <= {line_q[(CYCLES-1)*WIDTH-1:0], in};
  end

  assign out = line_q[CYCLES*WIDTH-1-:WIDTH];
endmodule

// Four addends to two, in three XOR delays and one cycle. `clear` loads `value` instead.
module src_compress #(
  parameter int WIDTH = 8
) (
  input  logic             clk,
  input  logic [WIDTH-1:0] a, b, c, d,
  input  logic             clear,
  input  logic [WIDTH-1:0] value,
  output logic [WIDTH-1:0] sum_q,
  output logic [WIDTH-1:0] carry_q
);
  always_ff @(posedge clk) begin : compress
    logic [WIDTH-1:0] odd, across;

    odd    = (a ^ b) ^ (c ^ d);
    across = ((a | b) & (c | d)) << 1;
    if (clear) begin
      sum_q   <= value;
      carry_q <= '0;
    end else begin
      sum_q   <= odd ^ across;
      carry_q <= (odd & across | ~odd & (a & b | c & d)) << 1;
    end
  end
endmodule

// A Kogge-Stone adder of up to 32 bits, in two cycles.
module src_quick_add #(
  parameter int WIDTH = 8
) (
  input  logic             clk,
  input  logic [WIDTH-1:0] a, b,
  output logic [WIDTH-1:0] sum_q
);
  logic [WIDTH-1:0] half_q, makes_q, passes_q;

  always_ff @(posedge clk) begin : add
    logic [WIDTH-1:0] makes, passes;

    makes  = a & b;
    passes = a | b;
    makes  = makes | passes & makes << 1;
    passes = passes & passes << 1;
    makes  = makes | passes & makes << 2;
    passes = passes & passes << 2;
    half_q   <= a ^ b;
    makes_q  <= makes | passes & makes << 4;
    passes_q <= passes & passes << 4;

    makes = makes_q | passes_q & (makes_q << 8 | passes_q << 8 & (makes_q << 16 | passes_q << 16 & makes_q << 24));
    sum_q <= half_q ^ makes << 1;
  end
endmodule

// A Kogge-Stone adder of up to 24 bits, in three cycles.
module src_add #(
  parameter int WIDTH = 8
) (
  input  logic             clk,
  input  logic [WIDTH-1:0] a, b,
  output logic [WIDTH-1:0] sum_q
);
  logic [WIDTH-1:0] half_q, makes2_q, passes2_q, late_half_q, makes8_q, passes8_q;

  always_ff @(posedge clk) begin
    half_q    <= a ^ b;
    makes2_q  <= a & b | (a | b) & (a & b) << 1;
    passes2_q <= (a | b) & (a | b) << 1;

    late_half_q <= half_q;
    makes8_q    <= makes2_q | passes2_q & makes2_q << 2
                 | passes2_q & passes2_q << 2 & (makes2_q | passes2_q & makes2_q << 2) << 4;
    passes8_q   <= passes2_q & passes2_q << 2 & passes2_q << 4 & passes2_q << 6;

    sum_q <= late_half_q ^ (makes8_q | passes8_q & (makes8_q | passes8_q & makes8_q << 8) << 8) << 1;
  end
endmodule

// A carry-save accumulator. `clear` loads `value`.
module src_integrator #(
  parameter int WIDTH = 8
) (
  input  logic             clk,
  input  logic [WIDTH-1:0] addend,
  input  logic             clear,
  input  logic [WIDTH-1:0] value,
  output logic [WIDTH-1:0] total  // three cycles later
);
  logic [WIDTH-1:0] sum_q, carry_q;

  always_ff @(posedge clk) begin
    sum_q   <= clear ? value : sum_q ^ carry_q ^ addend;
    carry_q <= clear ? WIDTH'(0) : (sum_q & carry_q | (sum_q | carry_q) & addend) << 1;
  end

  src_add #(WIDTH) resolve (.clk, .a(sum_q), .b(carry_q), .sum_q(total));
endmodule

// a * b + c in eight cycles. c shares a row with the top bit of b, so one of them must be 0.
module src_multiply #(
  parameter int WIDTH = 8
) (
  input  logic             clk,
  input  logic [WIDTH-1:0] a,
  input  logic [7:0]       b,
  input  logic [WIDTH-1:0] c,
  output logic [WIDTH-1:0] result
);
  localparam logic [WIDTH-1:0] NONE = '0;

  logic [WIDTH-1:0] row0_q, row1_q, row2_q, row3_q, row4_q, row5_q, row6_q, row7_q, late6_q, late7_q, late_q;
  logic [WIDTH-1:0] sum0_q, sum1_q, sum2_q, sum3_q, sum4_q, sum5_q;
  logic [WIDTH-1:0] carry0_q, carry1_q, carry2_q, carry3_q, carry4_q, carry5_q;

  function automatic logic [2*WIDTH-1:0] full_add(input logic [WIDTH-1:0] x, y, z);
    full_add = {x ^ y ^ z, (x & y | (x | y) & z) << 1};
  endfunction

  always_ff @(posedge clk) begin
    row0_q <= b[0] ? a : NONE;
    row1_q <= b[1] ? a << 1 : NONE;
    row2_q <= b[2] ? a << 2 : NONE;
    row3_q <= b[3] ? a << 3 : NONE;
    row4_q <= b[4] ? a << 4 : NONE;
    row5_q <= b[5] ? a << 5 : NONE;
    row6_q <= b[6] ? a << 6 : NONE;
    row7_q <= b[7] ? a << 7 : c;

    {sum0_q, carry0_q} <= full_add(row0_q, row1_q, row2_q);
    {sum1_q, carry1_q} <= full_add(row3_q, row4_q, row5_q);
    {late6_q, late7_q} <= {row6_q, row7_q};

    {sum2_q, carry2_q} <= full_add(sum0_q, carry0_q, sum1_q);
    {sum3_q, carry3_q} <= full_add(carry1_q, late6_q, late7_q);

    {sum4_q, carry4_q} <= full_add(sum2_q, carry2_q, sum3_q);
    late_q             <= carry3_q;

    {sum5_q, carry5_q} <= full_add(sum4_q, carry4_q, late_q);
  end

  src_add #(WIDTH) add (.clk, .a(sum5_q), .b(carry5_q), .sum_q(result));
endmodule

// 256 words in six cycles: two to decode the address, and four to OR the words.
module src_rom #(
  parameter int                   WIDTH = 8,
  parameter logic [256*WIDTH-1:0] WORDS = '0
) (
  input  logic             clk,
  input  logic [7:0]       address,
  output logic [WIDTH-1:0] word_q
);
  localparam logic [WIDTH-1:0] NONE = '0;

  logic [15:0] page_q, line_q;

  for (genvar p = 0; p < 16; p++) begin : page
    logic [15:0]        hit_q;
    logic [4*WIDTH-1:0] parts_q;
    logic [WIDTH-1:0]   found_q;
    wire  [4*WIDTH-1:0] parts;

    for (genvar g = 0; g < 4; g++) begin : group
      localparam logic [4*WIDTH-1:0] FOUR = WORDS[WIDTH*(16*p+4*g)+:4*WIDTH];

      wire [3:0] hit = hit_q[4*g+:4];

      assign parts[g*WIDTH+:WIDTH] = (hit[0] ? FOUR[0+:WIDTH] : NONE) | (hit[1] ? FOUR[WIDTH+:WIDTH] : NONE)
                                   | (hit[2] ? FOUR[2*WIDTH+:WIDTH] : NONE) | (hit[3] ? FOUR[3*WIDTH+:WIDTH] : NONE);
    end

    always_ff @(posedge clk) begin
      hit_q   <= page_q[p] ? line_q : 16'd0;
      parts_q <= parts;
      found_q <= parts_q[0+:WIDTH] | parts_q[WIDTH+:WIDTH] | parts_q[2*WIDTH+:WIDTH] | parts_q[3*WIDTH+:WIDTH];
    end
  end

  for (genvar q = 0; q < 4; q++) begin : quarter
    logic [WIDTH-1:0] found_q;

    always_ff @(posedge clk) begin
      found_q <= page[4*q].found_q | page[4*q+1].found_q | page[4*q+2].found_q | page[4*q+3].found_q;
    end
  end

  always_ff @(posedge clk) begin
    page_q <= 16'd1 << address[7:4];
    line_q <= 16'd1 << address[3:0];
    word_q <= quarter[0].found_q | quarter[1].found_q | quarter[2].found_q | quarter[3].found_q;
  end
endmodule

// The last 16 samples. In lock, the loop keeps every tap with a weight clear of the word being written.
module src_history (
  input  logic        clk,
  input  logic        rst,
  input  logic        valid,
  input  logic [15:0] data,
  output logic        toggle_q,
  input  logic [15:0] select,
  output logic [15:0] sample
);
  logic [15:0] slot_q;  // one-hot
  logic        written_q;

  // The slot moves on in the cycle after a sample, as the next one is never that close.
  always_ff @(posedge clk) begin
    toggle_q  <= !rst && toggle_q != valid;
    written_q <= !rst && valid;
    slot_q    <= rst ? 16'd1 : written_q ? {slot_q[14:0], slot_q[15]} : slot_q;
  end

  for (genvar i = 0; i < 16; i++) begin : word
    logic [15:0] stored_q;
    logic        enable;
    wire         chosen   = valid && slot_q[i];
    wire         word_clk = clk & enable;
    wire  [15:0] read     = select[i] ? stored_q : 16'd0;

    always_latch begin
      if (!clk) enable = chosen;
    end

    always_ff @(posedge word_clk) begin
      stored_q <= data;
    end
  end

  for (genvar q = 0; q < 4; q++) begin : quarter
    wire [15:0] read = (word[4*q].read | word[4*q+1].read) | (word[4*q+2].read | word[4*q+3].read);
  end

  assign sample = (quarter[0].read | quarter[1].read) | (quarter[2].read | quarter[3].read);
endmodule

// A type-2 loop that narrows in six gears, which are tuned by numerical search. Both integrators are carry-save.
module src_loop (
  input  logic        clk,
  input  logic        rst,
  input  logic        toggle,
  output logic [21:0] position,  // in samples, with 18 fraction bits
  output logic [14:0] rate,      // in samples a cycle, times 2^18
  output logic        settled_q,
  output logic        locked_q
);
  logic [2:0]  sync_q;
  logic        arrival_q;
  logic [1:0]  update_q;
  logic        count_q;
  logic        restart_q;
  logic        lost_q;
  logic [3:0]  slot_q;  // the number of the next sample
  logic [6:0]  age_q;   // samples since the search began
  logic [5:0]  gear_q;  // one-hot
  logic [5:0]  apply_q;
  logic [16:0] nudge_q;
  logic [15:0] pull_q;

  logic [7:0]  error;  // 6 fraction bits
  logic [18:0] advance;
  logic [19:0] fine_rate;

  // The search begins at a sample, from the middle of the range.
  src_integrator #(22) phase_integrator (
    .clk, .addend({{3{advance[18]}}, advance}), .clear(restart_q), .value({slot_q, 18'h10000}), .total(position)
  );
  src_integrator #(20) rate_integrator (
    .clk, .addend({{4{pull_q[15]}}, pull_q}), .clear(restart_q), .value(20'h70000), .total(fine_rate)
  );
  src_add #(19) add_nudge (.clk, .a({4'd0, rate}), .b({nudge_q, 2'd0}), .sum_q(advance));
  src_add #(8) compare (.clk, .a({slot_q[1:0], 6'd0}), .b(~position[19:12]), .sum_q(error));

  assign rate = fine_rate[19:5];

  // From the third gear on, the error is less than a sample.
  wire [16:0] wide   = {{9{error[7]}}, error};
  wire [16:0] narrow = {{10{error[6]}}, error[6:0]};

  always_ff @(posedge clk) begin
    sync_q    <= {sync_q[1:0], toggle};
    arrival_q <= sync_q[2] != sync_q[1];
    update_q  <= {update_q[0], arrival_q && !restart_q};
    count_q   <= arrival_q && !restart_q && !gear_q[5];
    restart_q <= rst || lost_q || restart_q && !arrival_q;
    slot_q    <= rst ? 4'd0 : slot_q + 4'(arrival_q);
    age_q     <= restart_q ? 7'd1 : age_q + 7'(count_q);
    settled_q <= &age_q[6:4];
    locked_q  <= &age_q[6:2];
    // Between arrivals the error falls from 1 to 0. A pause or a change takes it below -1, or up to 2.
    lost_q    <= locked_q && error[7:6] == 2'b10;

    gear_q <= {
      &age_q,
      &age_q[6:3] && !(&age_q[2:0]),
      age_q[6:3] == 4'd13 || age_q[6:3] == 4'd14,
      age_q[6] && age_q[5:3] < 3'd5,
      !age_q[6] && age_q[5:3] >= 3'd3,
      age_q[6:3] < 4'd3
    };
    apply_q <= update_q[1] ? gear_q : 6'd0;
    // The fifth gear's nudges are small, because the pipeline carries them into the time of lock.
    nudge_q <= ({17{apply_q[0]}} & wide << 8 | {17{apply_q[1]}} & wide << 7)
             | ({17{apply_q[2]}} & narrow << 6 | {17{apply_q[3]}} & narrow << 5)
             | ({17{apply_q[4]}} & narrow << 1 | {17{apply_q[5]}} & narrow);
    pull_q  <= ({16{apply_q[0]}} & wide << 8 | {16{apply_q[1]}} & wide << 6)
             | ({16{apply_q[2]}} & narrow << 4 | {16{apply_q[3]}} & narrow << 3)
             | ({16{apply_q[4]}} & narrow << 2 | {16{apply_q[5]}} & narrow);
  end
endmodule

// Counts each output's taps down from P - 1, so that tap 0 leaves the pipeline at a tick.
module src_frame (
  input  logic        clk,
  input  logic        tick,
  input  logic [21:0] position,
  input  logic [14:0] rate,
  input  logic        settled,
  output logic        start_q,
  output logic [4:0]  tap_q,
  output logic [13:0] front_q,  // the kernel's leading end, with 10 fraction bits
  output logic [7:0]  step_q    // 128 T / P, or 128 where no tone can alias
);
  localparam int LEAD = 39;  // with P, it puts the front 5.5 cycles behind the mean arrival

  function automatic logic [2047:0] reciprocals(input int least);
    for (int i = 0; i < 256; i++) reciprocals[8*i+:8] = i < least ? 8'd128 : 8'((65536 / (2 * i + 1) + 1) / 2);
  endfunction

  logic       tick_q;
  logic [4:0] count_q;
  logic [4:0] last_q;  // P - 1
  logic [4:0] start_count_q;
  logic [5:0] lead_q;
  logic [7:0] ratio_q;  // P / T, with 7 fraction bits

  logic [21:0] front;
  logic [19:0] ratio;
  logic [7:0]  step;

  src_multiply #(22) look_ahead (.clk, .a({7'd0, rate}), .b({2'd0, lead_q}), .c(position), .result(front));
  src_multiply #(20) measure (.clk, .a({5'd0, rate}), .b({3'd0, last_q}), .c({5'd0, rate}), .result(ratio));
  src_rom #(8, reciprocals(180)) invert (.clk, .address(ratio_q), .word_q(step));

  always_ff @(posedge clk) begin
    tick_q  <= tick;
    count_q <= tick_q ? 5'd0 : count_q + 5'd1;
    if (tick_q) last_q <= count_q;

    // The pipeline is 43 counts long, so a frame starts at the count -43 modulo P.
    case (last_q)
      5'd11:   start_count_q <= 5'd5;
      5'd12:   start_count_q <= 5'd9;
      5'd13:   start_count_q <= 5'd13;
      5'd14:   start_count_q <= 5'd2;
      5'd15:   start_count_q <= 5'd5;
      5'd16:   start_count_q <= 5'd8;
      5'd17:   start_count_q <= 5'd11;
      5'd18:   start_count_q <= 5'd14;
      5'd19:   start_count_q <= 5'd17;
      5'd20:   start_count_q <= 5'd20;
      5'd21:   start_count_q <= 5'd1;
      5'd22:   start_count_q <= 5'd3;
      default: start_count_q <= 5'd5;
    endcase
    lead_q  <= {1'b0, last_q} + 6'(LEAD + 1);
    start_q <= count_q == start_count_q;
    tap_q   <= start_q ? last_q : tap_q - 5'd1;
    if (start_q) front_q <= front[21:8];

    ratio_q <= ratio[19] ? 8'd255 : ratio[18:11];
    if (!settled) step_q <= step;
  end
endmodule

// A tap's weight, gain included, in 33 cycles.
module src_weights (
  input  logic        clk,
  input  logic [4:0]  tap,
  input  logic [9:0]  fraction,
  input  logic [7:0]  step,
  output logic [13:0] digits,  // seven digits from -1 to 2, each plus 1, with 13 fraction bits
  output logic        in_kernel
);
  // A linear spline with 32 knots a period, times 2^14. It is a minimax design with a delay of 1.435 periods.
  localparam logic [257*15-1:0] KNOTS = {
       15'd13,    15'd38,    15'd64,    15'd95,   15'd131,   15'd174,   15'd226,   15'd289,
      15'd363,   15'd449,   15'd548,   15'd662,   15'd790,   15'd934,  15'd1095,  15'd1272,
     15'd1467,  15'd1681,  15'd1913,  15'd2165,  15'd2437,  15'd2729,  15'd3042,  15'd3374,
     15'd3727,  15'd4099,  15'd4490,  15'd4899,  15'd5326,  15'd5769,  15'd6227,  15'd6699,
     15'd7182,  15'd7675,  15'd8176,  15'd8682,  15'd9191,  15'd9700, 15'd10207, 15'd10708,
    15'd11201, 15'd11682, 15'd12149, 15'd12598, 15'd13027, 15'd13432, 15'd13809, 15'd14157,
    15'd14472, 15'd14751, 15'd14992, 15'd15192, 15'd15348, 15'd15460, 15'd15525, 15'd15542,
    15'd15510, 15'd15428, 15'd15295, 15'd15111, 15'd14877, 15'd14591, 15'd14255, 15'd13870,
    15'd13436, 15'd12955, 15'd12428, 15'd11859, 15'd11249, 15'd10602,  15'd9920,  15'd9208,
     15'd8468,  15'd7706,  15'd6926,  15'd6131,  15'd5326,  15'd4516,  15'd3705,  15'd2897,
     15'd2097,  15'd1310,   15'd540,  -15'd208,  -15'd931, -15'd1623, -15'd2281, -15'd2901,
    -15'd3480, -15'd4015, -15'd4503, -15'd4942, -15'd5330, -15'd5667, -15'd5951, -15'd6182,
    -15'd6359, -15'd6483, -15'd6554, -15'd6573, -15'd6541, -15'd6459, -15'd6329, -15'd6153,
    -15'd5934, -15'd5674, -15'd5377, -15'd5045, -15'd4683, -15'd4295, -15'd3884, -15'd3455,
    -15'd3011, -15'd2557, -15'd2096, -15'd1633, -15'd1170,  -15'd713,  -15'd263,   15'd174,
      15'd596,  15'd1000,  15'd1381,  15'd1739,  15'd2069,  15'd2371,  15'd2641,  15'd2880,
     15'd3085,  15'd3256,  15'd3394,  15'd3497,  15'd3566,  15'd3602,  15'd3606,  15'd3579,
     15'd3521,  15'd3435,  15'd3322,  15'd3184,  15'd3022,  15'd2840,  15'd2639,  15'd2422,
     15'd2192,  15'd1950,  15'd1701,  15'd1446,  15'd1189,   15'd930,   15'd673,   15'd419,
      15'd171,   -15'd70,  -15'd301,  -15'd521,  -15'd728,  -15'd921, -15'd1099, -15'd1259,
    -15'd1401, -15'd1525, -15'd1630, -15'd1715, -15'd1781, -15'd1828, -15'd1857, -15'd1867,
    -15'd1861, -15'd1838, -15'd1800, -15'd1747, -15'd1682, -15'd1604, -15'd1515, -15'd1417,
    -15'd1310, -15'd1195, -15'd1076,  -15'd952,  -15'd825,  -15'd698,  -15'd570,  -15'd444,
     -15'd321,  -15'd201,   -15'd86,    15'd24,   15'd128,   15'd225,   15'd316,   15'd400,
      15'd476,   15'd544,   15'd604,   15'd655,   15'd699,   15'd733,   15'd760,   15'd778,
      15'd788,   15'd791,   15'd787,   15'd776,   15'd760,   15'd739,   15'd713,   15'd684,
      15'd651,   15'd615,   15'd577,   15'd538,   15'd497,   15'd455,   15'd412,   15'd370,
      15'd328,   15'd288,   15'd248,   15'd210,   15'd175,   15'd142,   15'd111,    15'd83,
       15'd57,    15'd34,    15'd13,    -15'd5,   -15'd20,   -15'd34,   -15'd45,   -15'd54,
      -15'd62,   -15'd68,   -15'd71,   -15'd74,   -15'd74,   -15'd74,   -15'd72,   -15'd69,
      -15'd66,   -15'd62,   -15'd57,   -15'd52,   -15'd47,   -15'd42,   -15'd37,   -15'd33,
      -15'd28,   -15'd24,   -15'd20,   -15'd16,   -15'd12,    -15'd8,    -15'd4,     15'd0,
        15'd0
  };

  function automatic logic [256*27-1:0] segments(input logic [257*15-1:0] knots);
    for (int i = 0; i < 256; i++) begin
      segments[27*i+:27] = {knots[15*(256-i)+:15], 12'(knots[15*(255-i)+:15] - knots[15*(256-i)+:15])};
    end
  endfunction

  logic [21:0] place;  // 17 fraction bits
  logic [4:0]  offset;
  logic [14:0] knot;
  logic [11:0] slope;
  logic [19:0] value;
  logic [21:0] weight;
  logic [14:0] rounded;

  src_multiply #(22) stretch (.clk, .a({7'd0, tap, fraction}), .b(step), .c(22'd0), .result(place));
  src_rom #(27, segments(KNOTS)) kernel (.clk, .address(place[19:12]), .word_q({knot, slope}));
  src_delay #(5, 6) keep_offset (.clk, .in(place[11:7]), .out(offset));
  src_delay #(1, 25) keep_inside (.clk, .in(place[21:20] == 2'd0), .out(in_kernel));
  src_multiply #(20) interpolate (
    .clk, .a({{8{slope[11]}}, slope}), .b({3'd0, offset}), .c({knot, 5'd16}), .result(value)
  );
  src_multiply #(22) scale (.clk, .a({{7{value[19]}}, value[19:5]}), .b(step), .c(22'd0), .result(weight));
  src_add #(15) recode (.clk, .a(weight[21:7]), .b(15'h2aab), .sum_q(rounded));

  assign digits = rounded[14:1];
endmodule

// From reading a sample to the output: one cycle each to read and to form the rows, two to compress them, one
// to accumulate, two to add, and the last to clip.
module src_filter (
  input  logic        clk,
  input  logic        start,
  input  logic [3:0]  tap,
  input  logic [3:0]  newest,
  input  logic [13:0] digits,
  input  logic        in_kernel,
  output logic [15:0] select_q,
  input  logic [15:0] sample,
  input  logic        locked,
  output logic [15:0] data
);
  localparam logic [26:0] ROUNDING = 27'd320;  // a half, and 1 / 8 for the bits that are cut off
  // Each row's sign bit is inverted rather than extended. This takes away what that adds.
  localparam logic [26:0] SIGNS = -27'h1555000;

  logic [3:0]  address;
  logic        clear;
  logic [15:0] sample_q;
  logic [26:0] low_sum, low_carry, high_sum, high_carry;  // 9 fraction bits
  logic [26:0] product_sum, product_carry, total_sum, total_carry;
  logic [21:0] total;

  src_delay #(4, 32) keep_address (.clk, .in(newest - tap), .out(address));
  src_delay #(1, 38) keep_start (.clk, .in(start), .out(clear));

  always_ff @(posedge clk) begin
    select_q <= 16'd1 << address;
    sample_q <= sample;
  end

  for (genvar i = 0; i < 7; i++) begin : row
    logic        minus_q, once_q, twice_q, negated_q;
    logic [26:0] multiple_q;
    wire  [16:0] once     = {sample_q[15], sample_q};
    wire  [16:0] multiple = (minus_q ? ~once : 17'd0) | (once_q ? once : 17'd0) | (twice_q ? once << 1 : 17'd0);

    always_ff @(posedge clk) begin
      minus_q    <= in_kernel && digits[2*i+:2] == 2'd0;
      once_q     <= in_kernel && digits[2*i+:2] == 2'd2;
      twice_q    <= in_kernel && digits[2*i+:2] == 2'd3;
      multiple_q <= {2'd0, !multiple[16], multiple[15:0], 8'd0} >> 12 - 2 * i;
      negated_q  <= minus_q;
    end
  end

  // The 1 that completes each negation, where it is large enough to matter.
  wire [26:0] ones = {
    18'd0, row[6].negated_q, 1'b0, row[5].negated_q, 1'b0, row[4].negated_q, 1'b0, row[3].negated_q, 2'd0
  };

  src_compress #(27) add_low (
    .clk, .a(row[0].multiple_q), .b(row[1].multiple_q), .c(row[2].multiple_q), .d(SIGNS | ones),
    .clear(1'b0), .value(27'd0), .sum_q(low_sum), .carry_q(low_carry)
  );
  src_compress #(27) add_high (
    .clk, .a(row[3].multiple_q), .b(row[4].multiple_q), .c(row[5].multiple_q), .d(row[6].multiple_q),
    .clear(1'b0), .value(27'd0), .sum_q(high_sum), .carry_q(high_carry)
  );
  src_compress #(27) add_both (
    .clk, .a(low_sum), .b(low_carry), .c(high_sum), .d(high_carry),
    .clear(1'b0), .value(27'd0), .sum_q(product_sum), .carry_q(product_carry)
  );
  src_compress #(27) accumulate (
    .clk, .a(total_sum), .b(total_carry), .c(product_sum), .d(product_carry),
    .clear, .value(ROUNDING), .sum_q(total_sum), .carry_q(total_carry)
  );
  src_quick_add #(22) resolve (.clk, .a(total_sum[26:5]), .b(total_carry[26:5]), .sum_q(total));

  wire too_high = !total[21] && total[20:19] != 2'b00;
  wire too_low  = total[21] && total[20:19] != 2'b11;

  assign data = {locked && total[21], {15{locked && !too_low}} & (total[18:4] | {15{too_high}})};
endmodule

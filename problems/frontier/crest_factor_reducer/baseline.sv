// Cancels peaks by subtracting band-limited pulses. Two samples of lookahead are too few for a pulse
// to rise smoothly, so a linear predictor guesses the sample three ahead, and most pulses start on
// that guess. A second, steeper pulse removes what is left when the true sample arrives. Both
// detectors see the corrections that are already planned.
//
// Each sample takes eight phases, and the machine rests in phase 0.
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
  logic [2:0]  last_q;
  logic        changed_q;
  logic [1:0]  layout;
  logic [13:0] threshold;
  logic        late;
  logic [10:0] weight;
  logic [32:0] taps;
  // Each of these has the imaginary part in its upper half.
  logic [31:0] newest, oldest;
  logic [25:0] guess;
  logic [23:0] planned, correction;
  logic [19:0] excess;

  assign s_axis_tready = phase_q == 3'd0 && !m_axis_tvalid;
  wire accept = s_axis_tvalid && s_axis_tready;
  wire step = accept || phase_q != 3'd0;
  wire deliver = m_axis_tvalid && m_axis_tready;

  cfr_registers registers (
    .clk, .rst, .psel, .penable, .pwrite, .paddr, .pwdata, .prdata, .pslverr,
    .deliver, .sample(m_axis_tdata), .changed(changed_q), .layout_q(layout), .threshold_q(threshold)
  );
  cfr_tables tables (
    .layout, .late, .phase(phase_q), .weight, .taps
  );
  cfr_detector detector (
    .clk, .rst, .phase(phase_q), .threshold, .newest, .guess, .planned, .excess_q(excess), .late_q(late)
  );

  for (genvar part = 0; part < 2; part++) begin : parts
    cfr_predictor predictor (
      .clk, .rst, .accept, .step, .phase(phase_q), .weight($signed(weight)),
      .sample(s_axis_tdata[16*part +: 16]),
      .newest(newest[16*part +: 16]),
      .oldest(oldest[16*part +: 16]),
      .guess_q(guess[13*part +: 13])
    );
    cfr_canceller canceller (
      .clk, .rst, .step, .phase(phase_q), .taps,
      .excess(excess[10*part +: 10]),
      .planned(planned[12*part +: 12]),
      .correction(correction[12*part +: 12])
    );
  end

  // A correction is in units of 8 LSB.
  function automatic logic [15:0] corrected(input logic [15:0] sample, input logic [11:0] by);
    corrected = sample + {by[11], by, 3'b000};
  endfunction

  always_ff @(posedge clk) begin
    if (step) phase_q <= phase_q + 3'd1;
    if (accept) begin
      filled_q <= {filled_q[1:0], 1'b1};
      last_q <= {last_q[1:0], s_axis_tlast};
    end
    if (deliver) m_axis_tvalid <= 1'b0;
    if (phase_q == 3'd6) begin
      m_axis_tvalid <= filled_q[2];
      m_axis_tdata[15:0] <= corrected(oldest[15:0], correction[11:0]);
      m_axis_tdata[31:16] <= corrected(oldest[31:16], correction[23:12]);
      m_axis_tlast <= last_q[2];
      changed_q <= |correction;
    end
    if (rst) begin
      phase_q <= '0;
      filled_q <= '0;
      m_axis_tvalid <= 1'b0;
    end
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

  logic [7:0]  changed_q;
  logic [15:0] headroom_q;

  wire [15:0] size_re = sample[15] ? -sample[15:0] : sample[15:0];
  wire [15:0] size_im = sample[31] ? -sample[31:16] : sample[31:16];
  wire [15:0] size = size_re > size_im ? size_re : size_im;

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

  always_ff @(posedge clk) begin
    if (deliver) begin
      if (changed && changed_q != 8'hff) changed_q <= changed_q + 8'd1;
      if (size > headroom_q) headroom_q <= size;
    end
    if (psel && penable && pwrite) begin
      case (paddr)
        LAYOUT: layout_q <= pwdata[1:0];
        THRESHOLD: threshold_q <= pwdata[13:0];
        CHANGED: changed_q <= '0;
        HEADROOM: headroom_q <= '0;
        default: ;
      endcase
    end
    if (rst) begin
      layout_q <= '0;
      threshold_q <= 14'd12000;
      changed_q <= '0;
      headroom_q <= '0;
    end
  end
endmodule

// The coefficients, as three hex digits each, with the first on the right.
//
// The predictors are Wiener filters, in units of 1/32, and start with the newest sample's weight.
// The pulses are in units of 1/512, and start at the sample that is about to leave. They were found by
// gradient descent through the whole loop, on equal shares of the test model and of random data, against
// a weighted sum of the EVM, the leakage and what remains of the peaks.
module cfr_tables (
  input  logic [1:0]  layout,
  input  logic        late,
  input  logic [2:0]  phase,
  output logic [10:0] weight,
  output logic [32:0] taps
);
  localparam logic [95:0] WEIGHTS_1 = 96'hf9c_148_ef6_f0d_16a_126_d39_16a;
  localparam logic [287:0] EARLY_1 =
    288'h005_004_000_ff5_feb_fe8_ff2_006_01b_023_016_ff7_fd5_fc5_fd8_00e_059_09f_0c7_0c3_09d_069_02e_00a;
  localparam logic [287:0] LATE_1 =
    288'h012_02c_041_03e_022_ffa_fdc_fe0_008_03c_056_03c_fed_f93_f66_f95_024_0e7_198_1f4_1e1_17a_0e0_05d;
  localparam logic [95:0] WEIGHTS_2 = 96'hfa2_0a5_fe9_f18_065_12b_e45_0b7;
  localparam logic [287:0] EARLY_2 =
    288'hff9_001_01c_03d_045_025_fe9_fbd_fc5_ff7_01a_ffa_f9a_f46_f56_fe4_0a8_128_116_081_fd0_f60_f5b_fa5;
  localparam logic [287:0] LATE_2 =
    288'hff4_fc3_f7e_f63_f95_00d_083_0aa_074_02f_03e_0b3_12c_113_024_ec1_db9_db5_eb7_021_129_16f_0f7_060;
  localparam logic [95:0] WEIGHTS_3 = 96'hfd4_01a_ff7_fbc_fe1_030_fad_fe3;
  localparam logic [287:0] EARLY_3 =
    288'h017_021_014_000_ff8_ff5_fde_fb0_fa4_ff7_091_0f4_0a3_fb0_ed6_ed5_fb2_0ba_124_0aa_fde_f56_f79_fd8;
  localparam logic [287:0] LATE_3 =
    288'hf9f_f7d_fd9_047_07b_05c_03d_046_035_fa9_ed3_e8c_f81_138_243_196_fb0_e21_e21_f78_0d1_140_097_ff1;

  logic [95:0]  weights;
  logic [287:0] pulse;

  always_comb begin
    case (layout)
      2'd1: begin
        weights = WEIGHTS_1;
        pulse = late ? LATE_1 : EARLY_1;
      end
      2'd2: begin
        weights = WEIGHTS_2;
        pulse = late ? LATE_2 : EARLY_2;
      end
      2'd3: begin
        weights = WEIGHTS_3;
        pulse = late ? LATE_3 : EARLY_3;
      end
      default: begin
        weights = '0;
        pulse = '0;
      end
    endcase
  end

  // The predictor starts its round in phase 1, and the canceller in phase 6.
  wire [2:0]  age = phase - 3'd1;
  wire [2:0]  group = phase - 3'd6;
  wire [35:0] three = pulse[36*group +: 36];

  assign weight = weights[12*age +: 11];
  assign taps = {three[34:24], three[22:12], three[10:0]};
endmodule

// Holds one part of the last seven samples, and guesses the sample three after the newest, in units of
// 8 LSB. The seven older terms are summed before the newest sample arrives.
module cfr_predictor (
  input  logic               clk,
  input  logic               rst,
  input  logic               accept,
  input  logic               step,
  input  logic [2:0]         phase,
  input  logic signed [10:0] weight,
  input  logic [15:0]        sample,
  output logic [15:0]        newest,
  output logic [15:0]        oldest,
  output logic [12:0]        guess_q
);
  logic [83:0]        coarse_q;  // The upper 12 bits of seven samples.
  logic [11:0]        fine_q;    // The lower 4 bits of the three that have yet to leave.
  logic signed [16:0] sum_q;

  wire [2:0]         slot = phase == 3'd1 ? 3'd0 : phase - 3'd2;
  wire signed [11:0] term = coarse_q[12*slot +: 12];
  wire signed [16:0] sum_d = sum_q + term * weight;

  assign newest = {coarse_q[11:0], fine_q[3:0]};
  assign oldest = {coarse_q[35:24], fine_q[11:8]};

  always_ff @(posedge clk) begin
    if (accept) begin
      coarse_q <= {coarse_q[71:0], sample[15:4]};
      fine_q <= {fine_q[7:0], sample[3:0]};
    end
    if (phase == 3'd1) begin
      guess_q <= sum_d[16:4];
      sum_q <= '0;
    end else if (step) begin
      sum_q <= sum_d;
    end
    if (rst) begin
      coarse_q <= '0;
      sum_q <= '0;
    end
  end
endmodule

// Picks the worse of the newest sample and the guess, and finds the vector by which it exceeds the
// threshold, in units of 64 LSB. One pair of multipliers does it all, on samples in units of 32 LSB.
module cfr_detector (
  input  logic        clk,
  input  logic        rst,
  input  logic [2:0]  phase,
  input  logic [13:0] threshold,
  input  logic [31:0] newest,
  input  logic [25:0] guess,
  input  logic [23:0] planned,
  output logic [19:0] excess_q,
  output logic        late_q
);
  localparam logic [2:0] LIMIT = 3'd0, NEWEST = 3'd1, GUESS = 3'd2, INPUT = 3'd3, GAIN = 3'd4, SCALE = 3'd5;

  logic [17:0]        limit_q;  // The threshold's square.
  logic [8:0]         inverse;
  logic signed [22:0] worst_q;
  logic [21:0]        point_q;
  logic               newest_is_worst_q;
  logic [9:0]         over_q;
  logic [8:0]         gain_q;
  logic [7:0]         armed_q;  // Samples for which pulses may still start, since the last loud one.
  logic signed [10:0] a_re, a_im, b_re, b_im;

  cfr_reciprocal reciprocal (
    .clk, .rst, .divisor(limit_q[17:8]), .quotient_q(inverse)
  );

  // Rounding up keeps a truncated sample on the threshold from seeming loud.
  wire [10:0] radius = 11'(threshold[13:5]) + 11'd3;
  wire [25:0] candidate = phase == NEWEST ? {newest[31:19], newest[15:3]} : guess;
  wire [12:0] sum_re = candidate[12:0] + {planned[11], planned[11:0]};
  wire [12:0] sum_im = candidate[25:13] + {planned[23], planned[23:12]};
  wire [21:0] point = {sum_im[12:2], sum_re[12:2]};
  wire [21:0] raw = {newest[31:21], newest[15:5]};

  always_comb begin
    case (phase)
      LIMIT: {a_im, a_re, b_im, b_re} = {2{22'(radius)}};
      NEWEST, GUESS: {a_im, a_re, b_im, b_re} = {2{point}};
      INPUT: {a_im, a_re, b_im, b_re} = {2{raw}};
      GAIN: {a_im, a_re, b_im, b_re} = {22'(over_q), 22'(inverse)};
      default: {a_im, a_re, b_im, b_re} = {point_q, {2{11'(gain_q)}}};
    endcase
  end

  wire signed [22:0] product_re = a_re * b_re;
  wire signed [22:0] product_im = a_im * b_im;
  wire signed [22:0] power = product_re + product_im;
  wire signed [22:0] over = worst_q - 23'(limit_q);
  wire [9:0]         slope = product_re[18:9];

  always_ff @(posedge clk) begin
    case (phase)
      LIMIT: limit_q <= power[17:0];
      NEWEST: begin
        // The steep pulse leaks more, so its threshold is slightly higher.
        worst_q <= power - 23'(limit_q[17:5]);
        point_q <= point;
        newest_is_worst_q <= 1'b1;
      end
      GUESS: begin
        if (power >= worst_q) begin
          worst_q <= power;
          point_q <= point;
          newest_is_worst_q <= 1'b0;
        end
      end
      INPUT: begin
        over_q <= over[22] ? '0 : over[18:9];
        // A guess can be loud where the input never is, so only a loud input allows pulses.
        if (power[21:0] > 22'(limit_q)) armed_q <= '1;
        else if (armed_q != '0) armed_q <= armed_q - 8'd1;
      end
      GAIN: begin
        // Two straight lines follow 1 - T / |z|, in units of 1/256.
        if (armed_q == '0) gain_q <= '0;
        else gain_q <= slope > 10'd48 ? slope[9:1] + 9'd24 : slope[8:0];
      end
      SCALE: begin
        excess_q[9:0] <= product_re[18:9] + 10'(product_re[8]);
        excess_q[19:10] <= product_im[18:9] + 10'(product_im[8]);
        late_q <= newest_is_worst_q;
      end
      default: ;
    endcase
    if (rst) begin
      armed_q <= '0;
      excess_q <= '0;
      late_q <= '0;
    end
  end
endmodule

// Divides 2^17 by the divisor again and again, one bit in each cycle.
module cfr_reciprocal (
  input  logic       clk,
  input  logic       rst,
  input  logic [9:0] divisor,
  output logic [8:0] quotient_q
);
  logic [9:0] remainder_q;
  logic [9:0] bits_q;  // The quotient so far, below a marker bit.

  wire [10:0] doubled = {remainder_q, 1'b0};
  wire [11:0] trial = 12'(doubled) - 12'(divisor);

  always_ff @(posedge clk) begin
    if (rst || bits_q[9]) begin
      quotient_q <= bits_q[8:0];
      remainder_q <= 10'd256;
      bits_q <= 10'd1;
    end else begin
      remainder_q <= trial[11] ? doubled[9:0] : trial[9:0];
      bits_q <= {bits_q[8:0], !trial[11]};
    end
  end
endmodule

// The planned corrections to one part of the coming samples, in units of 8 LSB. They go round a ring,
// three in each phase, and each gets its share of the new pulse. A round has 24 steps and the ring has
// 23 places, so every round moves the plan on by one sample.
module cfr_canceller (
  input  logic              clk,
  input  logic              rst,
  input  logic              step,
  input  logic [2:0]        phase,
  input  logic [32:0]       taps,
  input  logic signed [9:0] excess,
  output logic [11:0]       planned,
  output logic [11:0]       correction
);
  logic [275:0] ring_q;
  logic [35:0]  updated;

  for (genvar lane = 0; lane < 3; lane++) begin : lanes
    wire signed [10:0] tap = taps[11*lane +: 11];
    wire signed [17:0] share = 18'sd32 - excess * tap;
    assign updated[12*lane +: 12] = ring_q[12*lane +: 12] + share[17:6];
  end

  // The newest sample's correction passes this place in phase 1, and the guess's in phase 2.
  assign planned = ring_q[12*17 +: 12];
  // In phase 6 the first correction is complete and leaves. Its place starts the last one.
  assign correction = updated[11:0];
  wire [11:0] first = phase == 3'd6 ? '0 : correction;

  always_ff @(posedge clk) begin
    if (rst) ring_q <= '0;
    else if (step) ring_q <= {updated[35:12], first, ring_q[275:36]};
  end
endmodule

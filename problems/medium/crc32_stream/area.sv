// A bit a cycle, picked from the byte that the source holds, and the last step goes straight to
// the output. The register is cleared over three cycles, by its taps and three more gates. A byte
// takes 11 cycles.
module crc32_stream (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic        first,
  input  logic [7:0]  data,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [31:0] crc
);
  localparam logic [31:0] Taps = 32'hedb8_8320, Cleared = 32'h0001_1004;

  logic [31:0] crc_q, shifted;
  logic [7:0]  bits;
  logic [3:0]  others;
  logic [2:0]  step_q;
  logic        running_q, feedback, last, going, stalled;

  // The steps are 0, 1, 2, and then, while running, 5, 3, 7, 6, 4, 0, 1, 2.
  assign bits      = {data[2], data[3], data[0], data[4], data[1], data[7], data[6], data[5]};
  assign last      = step_q == 3'd2;
  assign out_valid = running_q && last;
  assign in_ready  = out_valid && out_ready;
  assign going     = in_valid && !out_valid;
  assign stalled   = out_valid && !out_ready;

  // The register keeps the complement of the value. A tap is an XOR that gives 0 unless running.
  assign others   = ~(4'd1 << step_q[1:0]);
  assign feedback = crc_q[0] == (step_q[2] ? &(bits[7:4] | others) : &(bits[3:0] | others));
  assign shifted  = {1'b1, crc_q[31:1]};
  for (genvar i = 0; i < 32; i++) begin : g_bit
    if (Taps[i]) begin : g_tap
      assign crc[i] = !(!running_q || !(shifted[i] || feedback) || (shifted[i] && feedback));
    end else begin : g_plain
      assign crc[i] = shifted[i] && (running_q || !Cleared[i]);
    end
  end

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic step_clk;
  assign step_clk = clk || (in_valid && stalled);

  logic crc_clk;
  assign crc_clk = step_clk || !(running_q || (in_valid && first));

  always_ff @(posedge step_clk) begin
    running_q <= going && (running_q || last);
    step_q    <= {step_q[1:0], step_q[2] == (step_q[0] && !step_q[1]) && step_q[2:1] != 2'b11}
               & {3{going}};
  end

  always_ff @(posedge crc_clk) crc_q <= crc;
endmodule

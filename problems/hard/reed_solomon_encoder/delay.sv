// Registers the feedback byte, and multiplies it a cycle later, so the multipliers no longer
// follow the feedback adder. The output passes through one of them.
module reed_solomon_encoder (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  output logic       in_ready,
  input  logic [7:0] in_data,
  input  logic       in_last,
  output logic       out_valid,
  input  logic       out_ready,
  output logic [7:0] out_data,
  output logic       out_last
);
  // Multiplication by a constant is linear, so each product bit is one balanced XOR tree, here
  // of six terms at most, and the addend.
  function automatic logic [7:0] times(input logic [7:0] value, factor, addend);
    logic [7:0] column, terms;
    int         count;
    for (int row = 0; row < 8; row++) begin
      column = factor;
      terms  = 8'd0;
      count  = 0;
      for (int i = 0; i < 8; i++) begin
        terms  = terms | 8'(value[i] && column[row]) << count;
        count  = count + column[row];
        column = {column[6:0], 1'b0} ^ (column[7] ? 8'h87 : 8'h00);
      end
      times[row] = ((terms[0] ^ terms[1]) ^ (terms[2] ^ terms[3]))
                 ^ ((terms[4] ^ terms[5]) ^ addend[row]);
    end
  endfunction

  // The remainder is {sum_q, 8'h00} + feedback_q * {4b, 67, 4b, 01}.
  // A reset masks the sums until the next byte. The feedback is kept twice, to halve its load.
  logic [23:0] sum_q, sum;
  logic [7:0]  feedback_q, feedback_n_q, feedback_d, top;
  logic [3:0]  place_q;
  logic        sending_n_q, sending, live_q;

  // Stored inverted, which saves gates.
  assign sending = ~sending_n_q;

  assign sum        = sum_q & {24{live_q}};
  assign feedback_d = rst || sending ? 8'h00 : times(feedback_q, 8'h4b, in_data ^ sum[23:16]);

  assign top       = times(feedback_q, 8'h4b, sum_q[23:16]);
  assign in_ready  = !sending && out_ready;
  assign out_valid = sending || in_valid;
  assign out_data  = sending ? top : in_data;
  assign out_last  = place_q[3];

  logic step_en_l, step_clk;
  always_latch if (!clk) step_en_l = rst || (out_ready && out_valid);
  assign step_clk = clk & step_en_l;

  always_ff @(posedge step_clk) begin
    sum_q        <= {times(~feedback_n_q, 8'h67, sum[15:8]), times(~feedback_n_q, 8'h4b, sum[7:0]),
                     feedback_q};
    feedback_q   <= feedback_d;
    feedback_n_q <= ~feedback_d;
    live_q       <= !rst;
    place_q      <= rst ? 4'd0 : {place_q[2:0], !sending && in_last};
    sending_n_q  <= ~(!rst && (sending ? !place_q[3] : in_last));
  end
endmodule

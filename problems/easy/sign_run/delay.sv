// A tree that merges the counts of neighbouring fields. A field of sign bits alone counts all ones,
// so a merge is one gate, and the ranks take turns to be inverted. It costs about 50 flops.
module sign_run (
  input  logic               clk,
  input  logic               rst,
  input  logic               in_valid,
  input  logic signed [31:0] value,
  output logic               out_valid,
  output logic [4:0]         count
);
  logic [32:0] padded;
  logic [31:0] edges;
  logic [15:0] nibbles_q;
  logic [11:0] bytes_n_q;
  logic [7:0]  busy1_q, halves_q;
  logic [3:0]  quiet2_q;
  logic [2:0]  valid_q;
  logic        busy3_q;

  assign padded    = {value, 1'b0};
  assign edges     = {value[31:1] ^ value[30:0], 1'b1};
  assign out_valid = valid_q[2];

  always_ff @(posedge clk) begin
    valid_q <= rst ? 3'd0 : {valid_q[1:0], in_valid};

    for (int i = 0; i < 8; i++) begin
      busy1_q[i]       <= i == 0 || !(&padded[4*i+:5] || padded[4*i+:5] == 5'd0);
      nibbles_q[2*i+1] <= edges[4*i+2+:2] == 2'd0;
      nibbles_q[2*i]   <= !edges[4*i+3] && (edges[4*i+2] || !edges[4*i+1]);
    end

    for (int i = 0; i < 4; i++) begin
      quiet2_q[i]       <= busy1_q[2*i+:2] == 2'd0;
      bytes_n_q[3*i+:3] <= {busy1_q[2*i+1],
                            ~(nibbles_q[4*i+2+:2] & (nibbles_q[4*i+:2] | {2{busy1_q[2*i+1]}}))};
    end

    busy3_q <= !(&quiet2_q[3:2]);
    for (int i = 0; i < 2; i++) begin
      halves_q[4*i+:4] <= {quiet2_q[2*i+1],
                             ~(bytes_n_q[6*i+3+:3] | (bytes_n_q[6*i+:3] & {3{quiet2_q[2*i+1]}}))};
    end
  end

  assign count = {!busy3_q, halves_q[7:4] & (halves_q[3:0] | {4{busy3_q}})};
endmodule
